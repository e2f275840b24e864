import { type Delivery, type Program, type ProgramProgress, type ProgramSource, ReinsError } from "@reins/core";
import { codeLimit, type Limits, maxCodeBytes } from "./limits.ts";
import type { Pool, PoolClient } from "./pool.ts";
import type { PackedDelivery, ProgramSetup, Reply } from "./protocol.ts";
import { sdkEntries } from "./sdk-tree.ts";
import type { Thread } from "./thread.ts";

/** The host's side of one program. `onEnd` is called once the program has released its thread. */
export function openProgram(source: ProgramSource, limits: Limits, pool: Pool, onEnd: () => void): Program {
  const { code, seed, now, signal } = source;
  const unlisted = new Set(source.unlisted);
  const sdk = sdkEntries(source.tools).map((entry) => ({ ...entry, unlisted: unlisted.has(entry.tool) }));
  const setup: ProgramSetup = { code, seed, now, limits, vars: JSON.stringify(source.vars), sdk };
  /** Every delivery so far, with which another thread can replay the program. */
  let history: PackedDelivery[] = [];
  let thread: Thread | undefined;
  /** Set while the program waits in the pool's queue. */
  let queued: PromiseWithResolvers<Reply> | undefined;
  let waitingSince: number | undefined;
  let running = false;
  let nextId = 0;
  let outcome: ProgramProgress["outcome"];
  let stopped: { reason: unknown } | undefined;

  const client: PoolClient = {
    waitingSince: () => (running ? undefined : waitingSince),
    grant(granted) {
      thread = granted;
      queued?.resolve(granted.ask({ setup, deliveries: history }));
      queued = undefined;
    },
    refuse: (error) => queued?.reject(error),
    evict() {
      thread = undefined;
    },
  };

  function release(): void {
    signal.removeEventListener("abort", abort);
    thread = undefined;
    history = [];
    pool.release(client);
    onEnd();
  }

  function stop(reason: unknown): void {
    stopped ??= { reason };
    queued?.reject(reason);
    if (running) void thread?.end(reason);
    release();
  }

  function abort(): void {
    stop(signal.reason);
  }

  function ask(deliveries: PackedDelivery[]): Promise<Reply> {
    if (thread?.alive()) return thread.ask({ deliveries });
    if (Buffer.byteLength(code) > maxCodeBytes) {
      return Promise.resolve({ requests: [], outcome: { error: codeLimit, logs: [] } });
    }
    const answer = Promise.withResolvers<Reply>();
    thread = undefined;
    queued = answer;
    pool.release(client);
    pool.request(client);
    return answer.promise;
  }

  signal.addEventListener("abort", abort);

  return {
    async advance(delivery) {
      if (stopped) throw stopped.reason;
      if (outcome) return { requests: [], outcome };
      if (running) throw misuse("The program is already advancing.", "Await each `advance` before the next.");

      const deliveries = delivery ? [pack(delivery)] : [];
      history.push(...deliveries);
      running = true;
      let reply: Reply;
      try {
        reply = await ask(deliveries);
      } catch (error) {
        stop(error);
        throw error;
      } finally {
        running = false;
      }
      waitingSince = performance.now();

      // A replay may repeat requests that were already reported.
      const requests = reply.requests.filter(({ id }) => id >= nextId);
      nextId += requests.length;
      outcome = reply.outcome;
      if (!outcome) return { requests };
      release();
      return { requests, outcome };
    },
    dispose: () => stop(misuse("The program was disposed of.", "Start it again, and repeat its deliveries.")),
  };
}

function pack({ id, now, output, error }: Delivery): PackedDelivery {
  // The fields are listed, so that the order of the keys is the same from a tool as from the journal.
  const info = error && { code: error.code, message: error.message, hint: error.hint };
  return { id, now, errorCode: error?.code, json: JSON.stringify({ id, output, error: info }) };
}

function misuse(message: string, hint: string): ReinsError {
  return new ReinsError("ISOLATE_FAILED", message, { hint });
}
