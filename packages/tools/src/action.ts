import { inspect, isDeepStrictEqual } from "node:util";
import {
  type ActionContext,
  type actionSchema,
  describeIssues,
  isStandardSchema,
  type Json,
  jsonSchemaOf,
  messageOf,
  ReinsError,
  type Tool,
  type ToolContext,
} from "@reins/core";
import type { z } from "zod";
import { invalidArguments } from "./invalid-arguments.ts";

type ParsedAction = z.infer<typeof actionSchema>;

const maxToolNameLength = 64;

/** An application's Action as a tool: `orders.refund` is offered to models as `orders__refund`. */
export function actionTool(action: ParsedAction): Tool {
  const { name: id, description, realm, kind, risk, irreversible, timeoutMs, dryRun } = action;
  const name = id.replaceAll(".", "__");
  if (name.length > maxToolNameLength) {
    throw new ReinsError("INVALID_INPUT", `The name of the Action ${id} is too long for a model's tool.`, {
      hint: `Keep it to ${maxToolNameLength} characters, counting each dot as two.`,
    });
  }
  const outputSchema = jsonSchemaOf(action.output, "output");

  async function call(callback: ParsedAction["run"], input: Json, context: ToolContext): Promise<unknown> {
    const { principal, idempotencyKey, signal, runId } = context;
    const actionContext: ActionContext = { principal, idempotencyKey, signal, runId };
    return Reflect.apply(callback, action, [await parseInput(action, input), actionContext]);
  }

  const tool: Tool = {
    id,
    name,
    description,
    inputSchema: jsonSchemaOf(action.input, "input") ?? { type: "object", properties: {} },
    ...(outputSchema && { outputSchema }),
    source: "action",
    realm,
    kind,
    risk,
    irreversible,
    recovery: action.recovery ?? (kind === "write" ? "ask" : "retry"),
    timeoutMs: () => timeoutMs,
    blastRadius: (input) => blastRadiusOf(action, input),
    async run(input, context) {
      const returned = await call(action.run, input, context);
      const output = await parseOutput(action, returned);
      return { output: toJson(id, output) };
    },
  };

  if (isStandardSchema(action.input)) {
    tool.validate = async (input) => {
      await parseInput(action, input);
    };
    // A schema can add defaults and transform values, so an approval must cover the arguments as they will be run.
    tool.premises = async (input) => {
      const resolvedInput = toDisplayJson(await parseInput(action, input));
      return isDeepStrictEqual(resolvedInput, input) ? {} : { resolvedInput };
    };
  }

  const { needsApproval } = action;
  if (needsApproval) {
    tool.inspect = async (input) => {
      const asks =
        needsApproval === true || (await Reflect.apply(needsApproval, action, [await parseInput(action, input)]));
      return asks ? { needsApproval: true } : {};
    };
  }

  if (dryRun) {
    tool.dryRun = async (input, context) => ({ output: toJson(id, await call(dryRun, input, context)) });
    tool.preview = async (input, context) => {
      const output = toJson(id, await call(dryRun, input, context));
      return typeof output === "string" ? output : JSON.stringify(output, null, 2);
    };
  }
  return tool;
}

async function parseInput({ name, input }: ParsedAction, value: Json): Promise<unknown> {
  // A copy, so that an Action that changes its argument does not change what was authorized and recorded.
  const copy = structuredClone(value);
  if (!isStandardSchema(input)) return copy;
  const result = await input["~standard"].validate(copy);
  if (!result.issues) return result.value;
  throw invalidArguments(name, result.issues);
}

/** Parsed arguments in a form that an approver can be shown. A schema may have produced values that JSON lacks. */
function toDisplayJson(parsed: unknown): Json {
  function replacer(_key: string, value: unknown): unknown {
    if (typeof value === "bigint") return String(value);
    if (value instanceof Map || value instanceof Set) return [...value];
    return value;
  }

  try {
    return JSON.parse(JSON.stringify(parsed, replacer) ?? "null");
  } catch {
    return inspect(parsed);
  }
}

async function parseOutput({ name, output }: ParsedAction, value: unknown): Promise<unknown> {
  if (!isStandardSchema(output)) return value;
  const result = await output["~standard"].validate(value);
  if (!result.issues) return result.value;
  throw invalidOutput(name, `does not fit its output schema: ${describeIssues(result.issues)}`);
}

async function blastRadiusOf(action: ParsedAction, input: Json): Promise<number> {
  if (!action.blastRadius) return action.kind === "write" ? 1 : 0;
  const radius: unknown = await Reflect.apply(action.blastRadius, action, [await parseInput(action, input)]);
  // NaN or a negative number would slip under any cap.
  if (typeof radius === "number" && Number.isFinite(radius) && radius >= 0) return radius;
  throw new ReinsError("INVALID_ACTION", `The blastRadius of ${action.name} gave ${String(radius)}.`, {
    hint: "Make it return the number of records that the call would touch, zero or more.",
  });
}

function toJson(name: string, value: unknown): Json {
  try {
    return JSON.parse(JSON.stringify(value) ?? "null");
  } catch (error) {
    throw invalidOutput(name, `is not JSON: ${messageOf(error).split("\n")[0]}`);
  }
}

function invalidOutput(name: string, reason: string): ReinsError {
  return new ReinsError("INVALID_OUTPUT", `${name} ran, but its result ${reason}`, {
    hint: "The Action needs mending. Whatever it changed stays changed, so do not simply call it again.",
  });
}
