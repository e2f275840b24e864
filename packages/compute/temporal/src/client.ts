import { setTimeout as delay } from "node:timers/promises";
import { type Compute, type Job, ReinsError } from "@reins/core";
import type { Client } from "@temporalio/client";
import { connect, type Settings, unavailable } from "./options.ts";
import { load } from "./sdk.ts";

/** A worker's long poll lasts a minute, so one that is alive has been seen more recently than this. */
const pollerSeenWithinMs = 90_000;
const workflowTaskQueueType = 1;

export interface TemporalClient extends Pick<Compute, "dispatch" | "close"> {
  /** Has Temporal wake the run at that time. Asking twice starts one timer. */
  startTimer(runId: string, at: number): Promise<void>;
}

/** The side that submits jobs: it starts one workflow for each. It connects at first use. */
export function temporalClient(settings: Settings): TemporalClient {
  const { address, namespace, taskQueue, projectDir } = settings;
  let opening: Promise<Client> | undefined;

  async function open(): Promise<Client> {
    const { Client, Connection } = load("@temporalio/client", projectDir);
    return new Client({ connection: await connect(settings, Connection), namespace });
  }
  function connected(): Promise<Client> {
    opening ??= open().catch((error) => {
      opening = undefined;
      throw error;
    });
    return opening;
  }

  /**
   * Rejects once no worker polls the task queue. A long backlog is no error, and nor is a server that cannot be
   * reached.
   */
  async function rejectIfNoWorker(client: Client, { runId }: Job, signal: AbortSignal): Promise<never> {
    for (;;) {
      await delay(settings.startTimeout, undefined, { signal });
      const request = { namespace, taskQueue: { name: taskQueue }, taskQueueType: workflowTaskQueueType };
      const queue = await client.workflowService.describeTaskQueue(request).catch(() => undefined);
      if (!queue) continue;
      const cutoffSeconds = (Date.now() - pollerSeenWithinMs) / 1000;
      const hasWorker = queue.pollers.some(({ lastAccessTime }) => Number(lastAccessTime?.seconds) > cutoffSeconds);
      if (hasWorker) continue;
      throw new ReinsError("NO_WORKER", `No worker serves the task queue "${taskQueue}". Run ${runId} waits for one.`, {
        hint: `Start one with \`reins worker\`, or withdraw the run with \`reins cancel ${runId}\`.`,
      });
    }
  }

  async function waitForWorkflow(client: Client, workflowId: string, signal: AbortSignal): Promise<void> {
    const { WorkflowFailedError, WorkflowNotFoundError } = load("@temporalio/client", projectDir);
    for (;;) {
      try {
        return await client.withAbortSignal(signal, () => client.workflow.result(workflowId));
      } catch (error) {
        if (error instanceof WorkflowFailedError || error instanceof WorkflowNotFoundError) {
          throw gaveUp(workflowId, error);
        }
        // Workers carry on with their runs while the server is down, so keep waiting.
        await delay(1000, undefined, { signal });
      }
    }
  }

  return {
    async dispatch(job, listener) {
      const client = await connected();
      const workflowId = `reins/${job.runId}/${job.id}`;
      const args = [{ runId: job.runId, id: job.id }, settings.heartbeatTimeout];
      await client.workflow
        .start("reinsJob", { workflowId, taskQueue, args, workflowIdConflictPolicy: "USE_EXISTING" })
        .catch((cause) => Promise.reject(unavailable(address, cause)));
      if (!listener || listener.signal.aborted) return;
      const { signal, ended } = listener;
      Promise.race([waitForWorkflow(client, workflowId, signal), rejectIfNoWorker(client, job, signal)]).then(
        ended,
        ended,
      );
    },
    async startTimer(runId, at) {
      const client = await connected();
      const workflowId = `reins/${runId}/timer-${at}`;
      await client.workflow
        .start("reinsTimer", { workflowId, taskQueue, args: [runId, at], workflowIdConflictPolicy: "USE_EXISTING" })
        .catch((cause) => Promise.reject(unavailable(address, cause)));
    },
    async close() {
      const client = await opening?.catch(() => undefined);
      await client?.connection.close();
    },
  };
}

function gaveUp(workflowId: string, error: Error): ReinsError {
  let root = error;
  while (root.cause instanceof Error) root = root.cause;
  const unknownRun = "type" in root && root.type === "RUN_NOT_FOUND";
  return new ReinsError("WORKER_FAILED", `Temporal gave up on the workflow ${workflowId}: ${root.message}`, {
    hint: unknownRun
      ? "Give the client and its workers the same `store`."
      : "See the workers' logs, then resume the run.",
  });
}
