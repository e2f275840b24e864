import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { type Compute, type Job, type JobListener, messageOf, ReinsError, waitSchema } from "@reins/core";
import { z } from "zod";
import { readFrames } from "./framing.ts";
import { type ClientMessage, protocolVersion, type WorkerMessage } from "./messages.ts";

/** One worker, wherever it runs. */
export interface StartedWorker {
  send(line: string): void;
  /** Its standard output, which ends when it does. */
  output: AsyncIterable<Uint8Array>;
  /** Ends it and whatever it started, and tells how it ended, as in "exit code 1". */
  kill(): Promise<string>;
  /** Closes its standard input, and leaves it to finish by itself. */
  release(): Promise<void>;
}

/** The options of every compute that starts a worker for each job. */
export const supervisorOptions = {
  restarts: z.int().min(0).default(3),
  silence: waitSchema.default(60_000),
};
type Limits = { restarts: number; silence: number };

/** Why a worker did not finish its job. */
interface WorkerFailure {
  message: string;
  hint?: string;
  retry: boolean;
}

const exitWithinMs = 5000;

/**
 * Gives a job to one worker, and relays its messages until it is done or dead. Without a listener, the worker is left
 * to go on alone as soon as it has started the run.
 */
async function runJob(
  worker: StartedWorker,
  job: Job,
  limits: Limits,
  listener?: JobListener,
): Promise<WorkerFailure | undefined> {
  const token = randomBytes(12).toString("hex");
  const send = (message: ClientMessage): void => worker.send(`${JSON.stringify(message)}\n`);
  const questions = new Map<string, AbortController>();
  const messages = readFrames(token, worker.output, (line) => console.error(line));
  let started = false;

  async function ask(approvalId: string): Promise<void> {
    const withdrawn = new AbortController();
    questions.set(approvalId, withdrawn);
    const answer = await listener?.ask?.(approvalId, withdrawn.signal).catch(() => undefined);
    send({ type: "answer", approvalId, answer: answer && { ...answer, approved: answer.approved === true } });
  }

  /** Resolves to "silent" if no message comes in time, and to nothing if the worker's output has ended. */
  async function nextMessage(withinMs: number): Promise<WorkerMessage | "silent" | undefined> {
    const timeout = Promise.withResolvers<"silent">();
    const timer = setTimeout(timeout.resolve, withinMs, "silent");
    const message = messages.next().then(({ value }) => value);
    return Promise.race([message, timeout.promise]).finally(() => clearTimeout(timer));
  }

  async function relay(): Promise<WorkerFailure | "done" | "died" | "detached"> {
    let listenerAbortedAt: number | undefined;
    for (;;) {
      // A client that has stopped listening, as when it lost the store, must not wait for a worker that goes on.
      if (listener?.signal.aborted) {
        listenerAbortedAt ??= performance.now();
        if (performance.now() - listenerAbortedAt > exitWithinMs) return "detached";
      }

      const message = await nextMessage(limits.silence);
      if (message === undefined) return "died";
      if (message === "silent") return { message: `said nothing for ${limits.silence / 1000} s`, retry: started };
      if (message.type === "started") started = true;
      if (message.type === "done") return "done";
      if (started && !listener) return "detached";

      switch (message.type) {
        case "recorded":
          listener?.recorded(message.seq);
          break;
        case "delta":
          listener?.delta(message.event);
          break;
        case "ask":
          void ask(message.approvalId);
          break;
        case "withdraw":
          questions.get(message.approvalId)?.abort();
          break;
        case "error":
          return { message: `failed: ${message.error.message}`, hint: message.error.hint, retry: message.retry };
      }
    }
  }

  send({ type: "job", protocol: protocolVersion, token, job, asks: listener?.ask !== undefined });
  const outcome = await relay().catch(
    (error): WorkerFailure => ({
      message: `failed: ${messageOf(error)}`,
      hint: ReinsError.is(error) ? error.hint : undefined,
      retry: false,
    }),
  );
  for (const question of questions.values()) question.abort();

  if (outcome === "detached") {
    await worker.release();
    return undefined;
  }
  if (outcome === "done") {
    // Give the worker time to close its own connections and exit.
    await nextMessage(exitWithinMs).catch(() => {});
    await worker.kill();
    return undefined;
  }
  const howItEnded = await worker.kill();
  return outcome === "died" ? { message: `ended with ${howItEnded}`, retry: true } : outcome;
}

/** The client's side of the worker protocol: one worker for each job, and another if it dies. */
export function supervisor(start: () => Promise<StartedWorker>, limits: Limits): Pick<Compute, "dispatch" | "close"> {
  const activeJobs = new Set<Promise<void>>();

  async function supervise(first: StartedWorker, job: Job, listener?: JobListener): Promise<void> {
    let worker = first;
    for (let tries = 1; ; tries++) {
      const failure = await runJob(worker, job, limits, listener);
      if (!failure) return;
      if (!failure.retry || tries > limits.restarts) {
        const count = tries > 1 ? ` ${tries} workers were tried.` : "";
        throw new ReinsError("WORKER_FAILED", `The worker ${failure.message.replace(/\.$/, "")}.${count}`, {
          hint: failure.hint ?? "Check `compute.command`, and what the worker printed on standard error.",
        });
      }
      await delay(Math.min(100 * 2 ** tries, 5000));
      if (listener?.signal.aborted) return;
      worker = await start();
    }
  }

  return {
    async dispatch(job, listener) {
      const supervising = supervise(await start(), job, listener);
      if (!listener) return supervising;
      const reported: Promise<void> = supervising
        .then(() => listener.ended(), listener.ended)
        .finally(() => activeJobs.delete(reported));
      activeJobs.add(reported);
    },
    async close() {
      await Promise.all(activeJobs);
    },
  };
}
