import type { Action, ExpertInput, Json, JsonObject } from "@reins/core";
import type { Run, RunResult } from "./run.ts";

/** A Standard Schema, such as zod's, that parses to `Value`. */
export interface SchemaOf<Value> {
  readonly "~standard": { readonly types?: { readonly output: Value } | undefined };
}

/** What `tool()` of the AI SDK gives. It is a write, unless it is spread into an object with another `kind`. */
export interface AiSdkTool
  extends Partial<Pick<Action, "kind" | "realm" | "risk" | "irreversible" | "recovery" | "timeoutMs">> {
  inputSchema: unknown;
  execute: unknown;
  run?: never;
}

export interface AgentOptions<Inputs, Output> extends Omit<ExpertInput, "key" | "tools"> {
  /** Stored runs find the agent by it. The default is a digest of the instruction and the tools' names. */
  key?: string;
  /** Its own tools, by name. */
  tools?: { [Name in keyof Inputs]: Omit<Action<Inputs[Name]>, "name"> | AiSdkTool };
  /** The host's tools that it asks for: built-in ones, the host's Actions, and those of connections. */
  hostTools?: string[];
  /** Without it, the answer is text. */
  output?: SchemaOf<Output>;
}

/** An Expert with Actions of its own and a typed result. `defineAgent` makes one. */
export interface Agent<Output = unknown> extends ExpertInput {
  actions: Action<JsonObject>[];
  output?: SchemaOf<Output>;
}

export type AgentResult<Output> =
  Exclude<RunResult, { output: Json }> | (Omit<Extract<RunResult, { output: Json }>, "output"> & { output: Output });

export interface AgentRun<Output> extends Omit<Run, "result"> {
  result(): Promise<AgentResult<Output>>;
}
