import type { ErrorInfo } from "@reins/core";

export interface IsolateLimits {
  /** Processor time, summed over the program. Waiting for a call costs none. */
  cpuTimeMs?: number;
  /** All of the program's WebAssembly memory, of which QuickJS itself takes about 6 MiB. */
  memoryBytes?: number;
  maxCalls?: number;
  /** The size of what the program returns, as JSON. */
  maxResultBytes?: number;
}

export type Limits = Required<IsolateLimits>;

export const mebibyte = 1024 * 1024;
export const maxCodeBytes = mebibyte / 4;
export const maxInputBytes = 4 * mebibyte;
const maxNesting = 100;
export const maxLogCharacters = 16_384;
const bytesPerContainer = 32;

export function cpuLimit({ cpuTimeMs }: Limits): ErrorInfo {
  return {
    code: "PROGRAM_CPU_LIMIT",
    message: `The program used more than ${cpuTimeMs} ms of CPU time.`,
    hint: "Look for a loop that never ends or a regular expression that backtracks, or do less in one program.",
  };
}

export function memoryLimit({ memoryBytes }: Limits): ErrorInfo {
  return {
    code: "PROGRAM_MEMORY_LIMIT",
    message: `The program needed more than ${formatBytes(memoryBytes)} of memory.`,
    hint: "Work through the data in pages, and keep only what you need.",
  };
}

export const stackLimit: ErrorInfo = {
  code: "PROGRAM_STACK_OVERFLOW",
  message: "The program overflowed its stack.",
  hint: "Look for recursion that never ends, or use a loop instead.",
};

export function callLimit({ maxCalls }: Limits): ErrorInfo {
  return {
    code: "PROGRAM_CALL_LIMIT",
    message: `The program made more than ${maxCalls} SDK calls.`,
    hint: "Fetch more in each call, or split the work between programs.",
  };
}

export function inputLimit(subject: string, excess: string): ErrorInfo {
  return { code: "PROGRAM_INPUT_LIMIT", message: `${subject} ${excess}.`, hint: "Send less in each call." };
}

export function resultLimit(excess: string): ErrorInfo {
  return {
    code: "PROGRAM_RESULT_LIMIT",
    message: `The program's result ${excess}.`,
    hint: "Return a summary, or only the fields that you need.",
  };
}

export const codeLimit: ErrorInfo = {
  code: "PROGRAM_CODE_LIMIT",
  message: `The program's code is larger than ${formatBytes(maxCodeBytes)}.`,
  hint: "Fetch data through the SDK or read it from `vars`, instead of writing it into the code.",
};

/** Says how a JSON text is too large or too deep to pass to the host, as the end of a sentence. Undefined if it fits. */
export function describeExcess(json: string, maxBytes: number): string | undefined {
  if (Buffer.byteLength(json) > maxBytes) return `is larger than ${formatBytes(maxBytes)}`;
  if (measure(json).maxDepth > maxNesting) return `is nested more than ${maxNesting} levels deep`;
  return undefined;
}

/** Roughly the memory that a JSON text takes once parsed. `{}` is short, but its object is not small. */
export function parsedSize(json: string): number {
  return json.length + measure(json).containers * bytesPerContainer;
}

/** Counts the objects and arrays of a JSON text, and how deeply they nest, without parsing it. */
function measure(json: string): { containers: number; maxDepth: number } {
  let containers = 0;
  let depth = 0;
  let maxDepth = 0;
  let quoted = false;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === "\\") at++;
    else if (character === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (character === "]" || character === "}") depth--;
    else if (character === "[" || character === "{") {
      containers++;
      depth++;
      maxDepth = Math.max(maxDepth, depth);
    }
  }
  return { containers, maxDepth };
}

function formatBytes(bytes: number): string {
  if (bytes % mebibyte === 0) return `${bytes / mebibyte} MiB`;
  return bytes % 1024 === 0 ? `${bytes / 1024} KiB` : `${bytes} bytes`;
}
