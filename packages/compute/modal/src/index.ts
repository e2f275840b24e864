import { setTimeout as delay } from "node:timers/promises";
import { type StartedWorker, supervisor, supervisorOptions } from "@reins/compute-kit";
import {
  type Compute,
  type ComputeContext,
  type ModalClient,
  type ModalSandbox,
  parseOptions,
  waitSchema,
} from "@reins/core";
import { modalClient, withDeadlines } from "@reins/modal-kit";
import { z } from "zod";

const name = z.string().min(1);
const absolute = z.string().startsWith("/");
const dayMs = 24 * 60 * 60 * 1000;
const optionsSchema = z.strictObject({
  image: name,
  app: name.default("reins"),
  command: z.array(name).min(1).default(["reins", "worker", "--stdio"]),
  workdir: absolute.optional(),
  secrets: z.array(name).optional(),
  volumes: z.record(absolute, name).optional(),
  cpu: z.number().positive().optional(),
  memoryMiB: z.int().positive().optional(),
  timeout: waitSchema.default(dayMs),
  sharedWorkspace: z.boolean().optional(),
  ...supervisorOptions,
});
export type ModalComputeOptions = z.input<typeof optionsSchema> & { client?: ModalClient };

/** After this long with nothing running, Modal ends a Sandbox. That covers a worker whose client has gone. */
const idleTimeoutMs = 30_000;

async function startWorker(sandbox: ModalSandbox, command: string[], workdir?: string): Promise<StartedWorker> {
  const worker = await sandbox.exec(command, { workdir });
  const input = worker.stdin.getWriter();
  let howItEnded = "a lost connection to its Sandbox";
  const hostStderr = new WritableStream<Uint8Array>({
    write(chunk) {
      process.stderr.write(chunk);
    },
  });
  worker.stderr.pipeTo(hostStderr).catch(() => {});

  async function* output(): AsyncGenerator<Uint8Array> {
    try {
      yield* worker.stdout;
      howItEnded = `exit code ${await worker.wait()}`;
    } catch {
      // A Sandbox that was pre-empted or timed out breaks its streams. The supervisor sees the worker as dead.
    }
  }
  return {
    output: output(),
    send(line) {
      input.write(Buffer.from(line)).catch(() => {});
    },
    async kill() {
      // If this fails, the run's lease still stops a replaced worker from writing, and the idle timeout ends its
      // Sandbox.
      await sandbox.terminate().catch(() => {});
      sandbox.detach();
      return howItEnded;
    },
    async release() {
      await Promise.race([input.close().catch(() => {}), delay(idleTimeoutMs, undefined, { ref: false })]);
      sandbox.detach();
    },
  };
}

/** Runs each job in a Modal Sandbox of its own, which speaks the worker protocol. */
export function modalCompute(
  { client: givenClient, ...options }: ModalComputeOptions,
  context?: ComputeContext,
): Compute {
  const settings = parseOptions("compute", optionsSchema, options);
  const { command, workdir, timeout, sharedWorkspace, restarts, silence, ...spec } = settings;
  const client = withDeadlines(givenClient ?? modalClient({ projectDir: context?.projectDir }));

  async function start(): Promise<StartedWorker> {
    const sandbox = await client.create({ ...spec, blockNetwork: false, timeoutMs: timeout, idleTimeoutMs });
    return startWorker(sandbox, command, workdir).catch(async (error) => {
      await sandbox.terminate().catch(() => {});
      throw error;
    });
  }
  const { dispatch, close } = supervisor(start, { restarts, silence });
  return {
    name: `modal:${spec.app}`,
    reach: "network",
    sharedWorkspace,
    streams: true,
    dispatch,
    async close() {
      await close();
      if (!givenClient) await client.close();
    },
  };
}
