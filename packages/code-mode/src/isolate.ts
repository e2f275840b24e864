import { didYouMean, type Isolate, type Program, ReinsError } from "@reins/core";
import { declarations } from "./declarations.ts";
import { type IsolateLimits, type Limits, mebibyte } from "./limits.ts";
import { threadPool } from "./pool.ts";
import { openProgram } from "./program.ts";
import { startThread } from "./thread.ts";

const ranges: Record<keyof Limits, { min: number; defaultValue: number; max?: number }> = {
  cpuTimeMs: { min: 1, defaultValue: 5000 },
  // The bounds that QuickJS's WebAssembly module declares.
  memoryBytes: { min: 16 * mebibyte, defaultValue: 64 * mebibyte, max: 2048 * mebibyte },
  maxCalls: { min: 0, defaultValue: 10_000 },
  maxResultBytes: { min: 1, defaultValue: mebibyte },
};

/** Runs each program in QuickJS, in WebAssembly, on a worker thread. Nothing is loaded until a program runs. */
export function quickJsIsolate(options: IsolateLimits = {}): Isolate {
  const limits = resolveLimits(options);
  const pool = threadPool(() => startThread(limits));
  const programs = new Set<Program>();
  return {
    declarations,
    async start(source) {
      source.signal.throwIfAborted();
      const program = openProgram(source, limits, pool, () => programs.delete(program));
      programs.add(program);
      return program;
    },
    async close() {
      // Newest first, so that a freed thread is not handed to a queued program that is about to be disposed of.
      for (const program of [...programs].reverse()) program.dispose();
      await pool.close();
    },
  };
}

function resolveLimits(options: IsolateLimits): Limits {
  const names = Object.keys(ranges);
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, names) ?? `The limits are ${names.join(", ")}.`;
    throw new ReinsError("INVALID_INPUT", `Code-mode has no limit "${unknown}".`, { hint });
  }

  const resolve = (name: keyof Limits): number => {
    const { min, defaultValue, max } = ranges[name];
    const value = options[name] ?? defaultValue;
    if (Number.isSafeInteger(value) && value >= min && value <= (max ?? Infinity)) return value;
    const hint = `Give a whole number ${max ? `from ${min} to ${max}` : `of at least ${min}`}.`;
    throw new ReinsError("INVALID_INPUT", `The code-mode limit ${name} cannot be ${value}.`, { hint });
  };
  return {
    cpuTimeMs: resolve("cpuTimeMs"),
    memoryBytes: resolve("memoryBytes"),
    maxCalls: resolve("maxCalls"),
    maxResultBytes: resolve("maxResultBytes"),
  };
}
