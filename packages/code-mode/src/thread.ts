import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { messageOf, ReinsError } from "@reins/core";
import { cpuLimit, type Limits } from "./limits.ts";
import type { Command, Reply } from "./protocol.ts";
import { compileWasm } from "./wasm.ts";

export interface Thread {
  alive(): boolean;
  ask(command: Command): Promise<Reply>;
  /** Rejects an unanswered `ask` with `reason`. */
  end(reason?: unknown): Promise<void>;
}

const watchEveryMs = 200;
/** Covers a worker's start, and lets QuickJS stop the program itself, which keeps the logs and the worker. */
const graceMs = 1000;
const stackSizeMb = 2;

let compiled: object | undefined;

function quickJsModule(): object {
  const resolve = createRequire(import.meta.url).resolve;
  compiled ??= compileWasm(readFileSync(resolve("@jitl/quickjs-wasmfile-release-sync/wasm")));
  return compiled;
}

export function startThread(limits: Limits): Thread {
  const fromSource = import.meta.url.endsWith(".ts");
  const worker = new Worker(new URL(fromSource ? "./worker.ts" : "./worker.js", import.meta.url), {
    workerData: quickJsModule(),
    // The host's flags (`--input-type`, loaders, `NODE_OPTIONS`) and its secrets both stay out.
    execArgv: ["--no-warnings", ...(fromSource ? ["--conditions=@reins/source"] : [])],
    env: {},
    stdout: true,
    stderr: true,
    resourceLimits: { stackSizeMb },
  });
  let pending: (PromiseWithResolvers<Reply> & { watch: NodeJS.Timeout }) | undefined;
  let alive = true;

  function settle(): PromiseWithResolvers<Reply> | undefined {
    const settled = pending;
    clearInterval(pending?.watch);
    pending = undefined;
    return settled;
  }

  async function end(reason?: unknown): Promise<void> {
    alive = false;
    settle()?.reject(reason);
    await worker.terminate();
  }

  function crashed(cause: unknown): void {
    const hint = "This is a fault in the host or its installation, not in the program.";
    void end(new ReinsError("ISOLATE_FAILED", `The code-mode worker failed: ${messageOf(cause)}`, { hint, cause }));
  }

  async function cpuMs(): Promise<number> {
    if (!worker.cpuUsage) return performance.now();
    const { user, system } = await worker.cpuUsage();
    return (user + system) / 1000;
  }

  /** The backstop, for built-in functions in which QuickJS never looks at the time. */
  function watchdog(answer: Promise<Reply>): () => Promise<void> {
    let first: number | undefined;
    return async () => {
      // It fails while the worker is starting or ending.
      const used = await cpuMs().catch(() => undefined);
      first ??= used;
      if (used === undefined || pending?.promise !== answer) return;
      if (used - (first ?? used) < limits.cpuTimeMs + graceMs) return;
      settle()?.resolve({ requests: [], outcome: { error: cpuLimit(limits), logs: [] } });
      await end();
    };
  }

  worker.on("message", (reply: Reply) => {
    settle()?.resolve(reply);
    if (reply.spent) void end();
  });
  worker.on("error", crashed);
  worker.on("exit", (code) => alive && crashed(`it exited with code ${code}.`));
  // Only the watchdog's timer keeps the process alive, so only while a program is running.
  worker.unref();

  return {
    alive: () => alive,
    end,
    ask(command) {
      const answer = Promise.withResolvers<Reply>();
      worker.postMessage(command);
      pending = { ...answer, watch: setInterval(watchdog(answer.promise), watchEveryMs) };
      return answer.promise;
    },
  };
}
