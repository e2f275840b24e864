import {
  type Approval,
  type CallFacts,
  type Confinement,
  type Json,
  type JsonObject,
  ReinsError,
  type Sandbox,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from "@reins/core";
import { z } from "zod";
import { describeIssues, jsonSchemaOf } from "./standard-schema.ts";

export interface ToolsetSetup {
  confinement: Confinement;
  sandbox(): Promise<Sandbox>;
  /** Further variables that commands inherit. */
  environment: string[];
  /** A page of `read`, as JSON, stays under this. */
  maxOutputBytes: number;
  web?: {
    /** Private hosts that `web_fetch` may reach, as `host` or `host:port`. */
    allowPrivate?: string[];
    /** Leaves it to the proxy to keep `web_fetch` from names with private addresses. */
    trustProxy?: boolean;
    search?: { provider: "searxng" | "brave"; url?: string; apiKey?: string };
  };
}

interface BuiltIn<Input> {
  name: string;
  description: string;
  realm: "files" | "shell" | "web";
  kind: "read" | "write";
  input: z.ZodType<Input>;
  timeoutMs?(input: Input): number;
  inspect(input: Input): CallFacts | Promise<CallFacts>;
  preview?(input: Input, context: ToolContext): string | Promise<string>;
  premises?(input: Input, context: ToolContext): Promise<Approval["premises"]>;
  run(input: Input, context: ToolContext): Promise<ToolOutput>;
}

export const pathSchema = z.string().min(1).max(4096);

/** Gives a tool's methods typed arguments, and fills in what all built-in tools share. */
export function defineBuiltIn<Input>(builtIn: BuiltIn<Input>): Tool {
  const { name, description, realm, kind, input, timeoutMs, inspect, preview, premises, run } = builtIn;
  let inputSchema: JsonObject | undefined;

  function parse(value: Json): Input {
    const result = input.safeParse(value, { jitless: true });
    if (result.success) return result.data;
    throw new ReinsError("INVALID_ARGUMENTS", `Invalid arguments for ${name}: ${describeIssues(result.error.issues)}`, {
      hint: "Correct them and call the tool again.",
    });
  }

  return {
    id: name,
    name,
    description,
    // Most tasks ask for only some of the tools.
    get inputSchema() {
      inputSchema ??= jsonSchemaOf(input, "input") ?? {};
      return inputSchema;
    },
    source: "builtin",
    realm,
    kind,
    risk: "low",
    irreversible: false,
    recovery: kind === "read" ? "retry" : "ask",
    validate: async (value) => void parse(value),
    inspect: async (value) => inspect(parse(value)),
    run: async (value, context) => run(parse(value), context),
    ...(timeoutMs && { timeoutMs: (value: Json) => timeoutMs(parse(value)) }),
    ...(preview && { preview: async (value: Json, context: ToolContext) => preview(parse(value), context) }),
    ...(premises && { premises: async (value: Json, context: ToolContext) => premises(parse(value), context) }),
  };
}
