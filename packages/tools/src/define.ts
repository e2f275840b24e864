import {
  type Approval,
  type CallFacts,
  type Confinement,
  type Json,
  type JsonObject,
  jsonSchemaOf,
  type Sandbox,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from "@reins/core";
import { z } from "zod";
import { invalidArguments } from "./invalid-arguments.ts";

/** What the host gives the built-in tools. */
export interface ToolsetSetup {
  confinement: Confinement;
  sandbox(): Promise<Sandbox>;
  /** Names of further environment variables that commands inherit. */
  environment: string[];
  /** The size limit of one page from `read`, measured as JSON. */
  maxOutputBytes: number;
  web?: {
    /** Private hosts that `web_fetch` may reach, as `host` or `host:port`. */
    allowPrivate?: string[];
    /** Skips the check that a host name is public when a proxy is used. The proxy must then make that check. */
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
  toText(result: Json): string | undefined;
  recover?(input: Input, note: Json): Promise<ToolOutput | "retry" | "unknown">;
}

export const pathSchema = z.string().min(1).max(4096);

/** Gives a tool's methods typed arguments, and fills in what all built-in tools share. */
export function defineBuiltIn<Input>(builtIn: BuiltIn<Input>): Tool {
  const { name, description, realm, kind, input, timeoutMs, inspect, preview, premises, run, toText, recover } =
    builtIn;
  let inputSchema: JsonObject | undefined;

  function parse(value: Json): Input {
    const result = input.safeParse(value, { jitless: true });
    if (result.success) return result.data;
    throw invalidArguments(name, result.error.issues);
  }

  return {
    id: name,
    name,
    description,
    // Converted on first use, since most tasks ask for only some of the tools.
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
    async validate(value) {
      parse(value);
    },
    inspect: async (value) => inspect(parse(value)),
    run: async (value, context) => run(parse(value), context),
    toText,
    ...(recover && { recover: async (value: Json, note: Json) => recover(parse(value), note) }),
    ...(timeoutMs && { timeoutMs: (value: Json) => timeoutMs(parse(value)) }),
    ...(preview && { preview: async (value: Json, context: ToolContext) => preview(parse(value), context) }),
    ...(premises && { premises: async (value: Json, context: ToolContext) => premises(parse(value), context) }),
  };
}
