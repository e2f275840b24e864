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
import { cpuLimit, mebibyte, memoryLimit, stackLimit } from "./limits.ts";
import { createProgramState } from "./program-state.ts";
import type { PackedDelivery, ProgramSetup } from "./protocol.ts";
import { programFile } from "./source.ts";
import { fixedMemory } from "./wasm.ts";

/** One program in one QuickJS instance. Each method runs it until it ends or waits. */
export interface Interpreter {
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
export async function createInterpreter(wasmModule: object, setup: ProgramSetup): Promise<Interpreter> {
  const { limits } = setup;
  const programState = createProgramState(setup);
  let now = setup.now;
  // A thread that waits uses no processor time, so one deadline covers the whole program.
  let deadline = Infinity;

  // QuickJS reads the time and the zone from this thread's `Date`, and the thread holds no other program.
  Date.now = () => now;
  Date.prototype.getTimezoneOffset = () => 0;

  const wasmMemory = fixedMemory(limits.memoryBytes, () => programState.stop(memoryLimit(limits)));
  const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory }));
  const runtime = quickJs.newRuntime();
  // A program can catch QuickJS's own overflow, so this is set high enough for the thread's stack to end first.
  runtime.setMaxStackSize(4.5 * mebibyte);
  const context = runtime.newContext();
  let deliver: QuickJSHandle;

  function mustStop(): boolean {
    if (cpuMs() > deadline) programState.stop(cpuLimit(limits));
    return programState.ended();
  }
  runtime.setInterruptHandler(mustStop);

  const send = context.newFunction("send", (message) => {
    const answer = programState.send(context.getString(message));
    return answer === undefined ? undefined : context.newString(answer);
  });

  function call(target: QuickJSHandle, ...values: QuickJSHandle[]): QuickJSHandle {
    return context.unwrapResult(context.callFunction(target, context.undefined, values));
  }

  /** Calls `enter`, then runs the promise jobs that follow from it. */
  function runUntilIdle(enter: () => void): ProgramProgress {
    try {
      enter();
      let ran = jobsAtOnce;
      while (ran === jobsAtOnce && !mustStop()) ran = context.unwrapResult(runtime.executePendingJobs(jobsAtOnce));
    } catch (error) {
      if (error instanceof RangeError) programState.stop(stackLimit);
      else if (!programState.ended()) programState.fail(String(error), "");
    }
    return programState.take();
  }

  return {
    start: (javaScript) =>
      runUntilIdle(() => {
        deadline = cpuMs() + limits.cpuTimeMs;
        const seed = createHash("sha256").update(String(setup.seed)).digest().readInt32LE();
        const guestSetup = `{"seed":${seed},"entries":${JSON.stringify(setup.sdk)},"vars":${setup.vars}}`;
        const install = context.unwrapResult(context.evalCode(`(${installGuest})`, "sdk.js", { strict: true }));
        const guest = context.newString(guestSetup).consume((text) => call(install, send, text));
        deliver = context.getProp(guest, "deliver");

        const program = context.evalCode(javaScript, programFile, { type: "global" });
        if (!program.error) {
          call(context.getProp(guest, "run"), program.value);
          return;
        }
        const thrown: Partial<Error> | undefined = context.dump(program.error);
        programState.fail(`${thrown?.name}: ${thrown?.message}`, String(thrown?.stack));
      }),
    deliver(delivery) {
      programState.answer(delivery);
      now = delivery.now;
      return runUntilIdle(() => context.newString(delivery.json).consume((text) => call(deliver, text).dispose()));
    },
  };
}
