// Applies the host's `redactResult` hook to what a tool returns or throws.
import { isDeepStrictEqual } from "node:util";
import type { Json, ProposedCall, ToolOutput } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { errorFrom, errorInfo, Halt } from "../context/halt.ts";
import { noteMaskedFile } from "./redaction.ts";
import { asJson } from "./schemas.ts";

export async function redactedResult({ run }: Frame, call: ProposedCall, result: ToolOutput): Promise<ToolOutput> {
  const { redactResult } = run.services.calls;
  if (!redactResult) return result;
  const redact = async (value: Json): Promise<Json> =>
    asJson(call.tool.name, await redactResult(structuredClone(value), call));
  const output = await redact(result.output);
  const isChanged = !isDeepStrictEqual(output, result.output);
  if (isChanged) noteMaskedFile(run, call, result.output, output);
  // What the hook took out of the value may be in `shown` too, in a form that the hook would not recognise.
  if (result.shown === undefined || isChanged) return { output };
  return { output, shown: await redact(result.shown) };
}

/** A tool's error message may hold the same data as its result, so the hook sees it too. */
export async function redactedError({ run, signal }: Frame, call: ProposedCall, error: unknown): Promise<unknown> {
  if (!run.services.calls.redactResult || error instanceof Halt || signal.aborted) return error;
  const info = errorInfo(error, "TOOL_FAILED");
  const shown = asJson(call.tool.name, await run.services.calls.redactResult(info.message, call));
  return errorFrom({ ...info, message: typeof shown === "string" ? shown : JSON.stringify(shown) });
}
