import type { Json, JsonObject } from "../schemas/json.ts";
import type { ErrorInfo } from "../schemas/message.ts";
import type { ToolInfo } from "./tool.ts";

export interface ProgramSource {
  /** TypeScript: the body of an async function with `sdk` and `vars` in scope. */
  code: string;
  vars: JsonObject;
  tools: ToolInfo[];
  /** The tools that are hidden from a program's searches. It can still call one, and is then told why it may not. */
  unlisted?: string[];
  /** Seeds `Math.random`. */
  seed: number;
  /** The time that the program sees until the first delivery. */
  now: number;
  signal: AbortSignal;
}

/** Ids count from 0, in the order in which the program asks. */
export type ProgramRequest =
  /** `tool` is the tool's `name`. */
  | { id: number; type: "call"; tool: string; input: Json }
  /** `error.request(reason)`, on the `DENY_REQUESTABLE` that request number `call` threw. */
  | { id: number; type: "request"; call: number; reason: string }
  /** `sleep` or `waitFor`, with the fields of a `wait` step as the program gave them. */
  | { id: number; type: "wait"; fields: JsonObject };

export interface Delivery {
  id: number;
  output?: Json;
  error?: ErrorInfo;
  /** The time that the program sees from this delivery on. */
  now: number;
}

export interface ProgramProgress {
  /** New since the last `advance`. */
  requests: ProgramRequest[];
  /** Present once the function has returned or thrown, or has broken a limit. */
  outcome?: { output?: Json; error?: ErrorInfo; logs: string[] };
}

/** Deterministic: the same deliveries in the same order give the same requests. */
export interface Program {
  /** Runs until the program can do no more. The first call has no delivery. Calls never overlap. */
  advance(delivery?: Delivery): Promise<ProgramProgress>;
  dispose(): void;
}

/** Runs code that can reach nothing but its SDK. */
export interface Isolate {
  /** The SDK's types, as a `.d.ts` file. `only` names the tools to declare, and `sdkAlone` leaves out the other globals. */
  declarations(tools: ToolInfo[], options?: { only?: string[]; sdkAlone?: boolean }): string;
  start(source: ProgramSource): Promise<Program>;
  close(): Promise<void>;
}
