import { z } from "zod";
import { type AgentPrincipal, riskSchema } from "./authority.ts";
import { timeoutSchema } from "./duration.ts";
import { isJsonObject, type JsonObject } from "./json.ts";

const toolKindSchema = z.enum(["read", "compute", "prepare", "write"]);
export type ToolKind = z.infer<typeof toolKindSchema>;

const recoverySchema = z.enum(["retry", "idempotent", "ask"]);
export type Recovery = z.infer<typeof recoverySchema>;

const callback = z.custom<(...args: never[]) => unknown>((value) => typeof value === "function", "Must be a function.");
const anySchema = z.custom<object>(
  (value) => isJsonObject(value) || (typeof value === "function" && "~standard" in value),
  "Must be a JSON Schema or a Standard Schema, such as zod's.",
);

export const actionSchema = z.strictObject({
  name: z.string().regex(/^[A-Za-z][\w-]*(\.[A-Za-z][\w-]*)*$/, "Use words joined by dots, such as orders.refund."),
  description: z.string().default(""),
  realm: z.string().min(1).default("default"),
  kind: toolKindSchema,
  risk: riskSchema.default("low"),
  irreversible: z.boolean().default(false),
  recovery: recoverySchema.optional().describe("After a crash in mid-call. `ask` for a write, otherwise `retry`."),
  timeoutMs: timeoutSchema.optional(),
  input: anySchema.optional(),
  output: anySchema.optional(),
  needsApproval: z.union([z.boolean(), callback]).optional(),
  blastRadius: callback.optional(),
  dryRun: callback.optional(),
  run: callback,
});

export interface ActionContext {
  principal: AgentPrincipal;
  /** The same whenever this call is repeated after a crash. */
  idempotencyKey: string;
  signal: AbortSignal;
  runId: string;
}

/** The part of a Standard Schema that carries its types. */
interface Typed<Given, Parsed> {
  readonly "~standard": { readonly types?: { readonly input: Given; readonly output: Parsed } | undefined };
}

type ActionFields = Omit<
  z.input<typeof actionSchema>,
  "input" | "output" | "needsApproval" | "blastRadius" | "dryRun" | "run"
>;

export interface Action<Input = JsonObject, Output = unknown> extends ActionFields {
  input?: Typed<unknown, Input> | JsonObject;
  output?: Typed<Output, unknown> | JsonObject;
  // Only the schemas decide the types: a function that disagrees with them is an error, not a wider type.
  needsApproval?: boolean | { check(input: NoInfer<Input>): boolean | Promise<boolean> }["check"];
  blastRadius?(input: NoInfer<Input>): number | Promise<number>;
  dryRun?(input: NoInfer<Input>, context: ActionContext): unknown;
  run(input: NoInfer<Input>, context: ActionContext): NoInfer<Output> | Promise<NoInfer<Output>>;
}

/** Infers the types of `run`, `dryRun` and `blastRadius` from the Action's schemas. */
export function defineAction<Input = JsonObject, Output = unknown>(
  action: Action<Input, Output>,
): Action<Input, Output> {
  return action;
}
