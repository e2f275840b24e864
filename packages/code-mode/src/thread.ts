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
/** The watchdog's margin. It covers a worker's start, and lets QuickJS stop the program first, which keeps the logs. */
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

  function takePending(): PromiseWithResolvers<Reply> | undefined {
    const taken = pending;
    clearInterval(pending?.watch);
    pending = undefined;
    return taken;
  }

  async function end(reason?: unknown): Promise<void> {
    alive = false;
    takePending()?.reject(reason);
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

  /** Ends the thread at the CPU limit. QuickJS checks that limit itself, but not inside its built-in functions. */
  function watchdog(answer: Promise<Reply>): () => Promise<void> {
    let usedAtStart: number | undefined;
    return async () => {
      // It fails while the worker is starting or ending.
      const used = await cpuMs().catch(() => undefined);
      usedAtStart ??= used;
      if (used === undefined || pending?.promise !== answer) return;
      if (used - (usedAtStart ?? used) < limits.cpuTimeMs + graceMs) return;
      takePending()?.resolve({ requests: [], outcome: { error: cpuLimit(limits), logs: [] } });
      await end();
    };
  }

  worker.on("message", (reply: Reply) => {
    takePending()?.resolve(reply);
    if (reply.crashedParser) void end();
  });
  worker.on("error", crashed);
  worker.on("exit", (code) => {
    if (alive) crashed(`it exited with code ${code}.`);
  });
  // An idle worker must not keep the process alive. While a program runs, the watchdog's timer does.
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
