import { createHash } from "node:crypto";
import releaseSync from "@jitl/quickjs-wasmfile-release-sync";
import type { ProgramProgress } from "@reins/core";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from "quickjs-emscripten-core";
import { installGuest } from "./guest.ts";
import { openLedger } from "./ledger.ts";
import { cpuLimit, mebibyte, memoryLimit, stackLimit } from "./limits.ts";
import type { Boot, PackedDelivery } from "./protocol.ts";
import { programFile } from "./source.ts";
import { fixedMemory } from "./wasm.ts";

export interface Machine {
  start(javaScript: string): ProgramProgress;
  deliver(delivery: PackedDelivery): ProgramProgress;
}

const jobsAtOnce = 64;
// The package's types describe its CommonJS build, whose default export sits one level deeper.
const variant = releaseSync as unknown as QuickJSSyncVariant;

/** This thread's processor time, which a loaded machine does not inflate. Node 22.18 knows only how long it was busy. */
function cpuMs(): number {
  if (!process.threadCpuUsage) return performance.eventLoopUtilization().active;
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

/**
 * Each program has a WebAssembly instance to itself, which is dropped whole: nothing is left for the next program,
 * and an instance that was stopped halfway is never entered again.
 */
export async function createMachine(wasmModule: object, boot: Boot): Promise<Machine> {
  const { limits } = boot;
  const ledger = openLedger(boot);
  let now = boot.now;
  // A thread that waits uses no processor time, so one deadline covers the whole program.
  let deadline = Infinity;

  // QuickJS reads the time and the zone from this thread's `Date`, and the thread holds no other program.
  Date.now = () => now;
  Date.prototype.getTimezoneOffset = () => 0;

  const wasmMemory = fixedMemory(limits.memoryBytes, () => ledger.stop(memoryLimit(limits)));
  const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory }));
  const runtime = quickJs.newRuntime();
  // A program can catch QuickJS's own overflow, so this is set high enough for the thread's stack to end first.
  runtime.setMaxStackSize(4.5 * mebibyte);
  const context = runtime.newContext();
  let deliver: QuickJSHandle;

  function mustStop(): boolean {
    if (cpuMs() > deadline) ledger.stop(cpuLimit(limits));
    return ledger.ended();
  }
  runtime.setInterruptHandler(mustStop);

  const send = context.newFunction("send", (message) => {
    const answer = ledger.send(context.getString(message));
    return answer === undefined ? undefined : context.newString(answer);
  });

  function call(target: QuickJSHandle, ...values: QuickJSHandle[]): QuickJSHandle {
    return context.unwrapResult(context.callFunction(target, context.undefined, values));
  }

  function turn(enter: () => void): ProgramProgress {
    try {
      enter();
      let ran = jobsAtOnce;
      while (ran === jobsAtOnce && !mustStop()) ran = context.unwrapResult(runtime.executePendingJobs(jobsAtOnce));
    } catch (error) {
      if (error instanceof RangeError) ledger.stop(stackLimit);
      else if (!ledger.ended()) ledger.fail(String(error), "");
    }
    return ledger.take();
  }

  return {
    start: (javaScript) =>
      turn(() => {
        deadline = cpuMs() + limits.cpuTimeMs;
        const seed = createHash("sha256").update(String(boot.seed)).digest().readInt32LE();
        const setup = `{"seed":${seed},"entries":${JSON.stringify(boot.sdk)},"vars":${boot.vars}}`;
        const install = context.unwrapResult(context.evalCode(`(${installGuest})`, "sdk.js", { strict: true }));
        const guest = context.newString(setup).consume((text) => call(install, send, text));
        deliver = context.getProp(guest, "deliver");
        const program = context.evalCode(javaScript, programFile, { type: "global" });
        if (!program.error) return void call(context.getProp(guest, "run"), program.value);
        const thrown: Partial<Error> | undefined = context.dump(program.error);
        ledger.fail(`${thrown?.name}: ${thrown?.message}`, String(thrown?.stack));
      }),
    deliver(delivery) {
      ledger.answer(delivery);
      now = delivery.now;
      return turn(() => context.newString(delivery.json).consume((text) => call(deliver, text).dispose()));
    },
  };
}
