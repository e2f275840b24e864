import { setTimeout as delay } from "node:timers/promises";
import { type StartedWorker, supervision, supervisor } from "@reins/compute-kit";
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
  ...supervision,
});
export type ModalComputeOptions = z.input<typeof optionsSchema> & { client?: ModalClient };

/** Ends the Sandbox of a worker that has finished with no client there to end it. */
const idleTimeoutMs = 30_000;

async function startIn(sandbox: ModalSandbox, command: string[], workdir?: string): Promise<StartedWorker> {
  const worker = await sandbox.exec(command, { workdir });
  const input = worker.stdin.getWriter();
  const lost = "a lost connection to its Sandbox";
  let how = lost;
  const copy = new WritableStream<Uint8Array>({ write: (chunk) => void process.stderr.write(chunk) });
  worker.stderr.pipeTo(copy).catch(() => {});

  async function* output(): AsyncGenerator<Uint8Array> {
    try {
      yield* worker.stdout;
      how = `exit code ${await worker.wait()}`;
    } catch {
      // A Sandbox that was pre-empted or timed out breaks its streams. That is a death like any other.
    }
  }
  return {
    output: output(),
    send: (line) => void input.write(Buffer.from(line)).catch(() => {}),
    async kill() {
      // If Modal cannot be told, the lease still fences this worker off, and the idle timeout ends its Sandbox.
      await sandbox.terminate().catch(() => {});
      sandbox.detach();
      return how;
    },
    async release() {
      await Promise.race([input.close().catch(() => {}), delay(idleTimeoutMs, undefined, { ref: false })]);
      sandbox.detach();
    },
  };
}

/** Runs each job in a Modal Sandbox of its own, which speaks the worker protocol. */
export function modalCompute({ client: given, ...options }: ModalComputeOptions, context?: ComputeContext): Compute {
  const { command, workdir, timeout, sharedWorkspace, restarts, silence, ...spec } = parseOptions(
    "compute",
    optionsSchema,
    options,
  );
  const client = withDeadlines(given ?? modalClient({ projectDir: context?.projectDir }));

  async function start(): Promise<StartedWorker> {
    const sandbox = await client.create({ ...spec, blockNetwork: false, timeoutMs: timeout, idleTimeoutMs });
    return startIn(sandbox, command, workdir).catch(async (error) => {
      await sandbox.terminate().catch(() => {});
      throw error;
    });
  }
  const { dispatch, close } = supervisor(start, { restarts, silence });
  return {
    ...{ name: `modal:${spec.app}`, reach: "network", sharedWorkspace, streams: true, dispatch },
    async close() {
      await close();
      if (!given) await client.close();
    },
  };
}
