import { type Json, ReinsError, type Tool, type ToolOutput } from "@reins/core";
import { notePlanned } from "../context/approval.ts";
import type { Frame } from "../context/frame.ts";
import { Halt, isSuspension } from "../context/halt.ts";
import { bytesOf } from "../journal/plain.ts";
import type { IntentRecovery } from "../journal/record.ts";
import { hasLongInteger, longIntegerWarning } from "../language/long-numbers.ts";
import { clip, readable } from "./excerpt.ts";
import { type Authorized, invoke, preview } from "./invoke.ts";
import { redactedError, redactedResult } from "./redact-result.ts";
import { noteLiteralMarks, redactValue, refuseMaskedOverwrite, refuseRedacted } from "./redaction.ts";
import { asJson, checkOutput } from "./schemas.ts";
import type { CallOutcome } from "./toolset.ts";

/** Runs an authorized call, and has the workspace record the files that it changes. */
export function execute(frame: Frame, tool: Tool, name: string, authorized: Authorized): Promise<CallOutcome> {
  const { run, scope, signal, workspace } = frame;
  // An Action acts on the application's own systems. It also must not wait here, since its caps were just checked.
  const canWriteFiles = tool.kind === "write" && tool.source !== "action" && !run.definition.dryRun;
  if (!canWriteFiles || !workspace.tracker) return perform(frame, tool, name, authorized);

  const tracked = {
    key: scope.key,
    ids: { ...scope.ids, tool: name },
    call: authorized.call,
    decision: authorized.decision,
    signal,
    until: Date.now() + (tool.timeoutMs?.(authorized.call.input) ?? run.services.limits.toolTimeoutMs),
    isInterrupted: () => signal.aborted && isSuspension(signal.reason),
  };
  return workspace.tracker.track(tracked, async () => {
    signal.throwIfAborted();
    return perform(frame, tool, name, authorized);
  });
}

/** There must be no `await` before the intent is recorded: the intent reserves the caps that were just checked. */
async function perform(frame: Frame, tool: Tool, name: string, authorized: Authorized): Promise<CallOutcome> {
  const { run, scope } = frame;
  const { call, blastRadius } = authorized;
  refuseMaskedOverwrite(run, call);
  const pretend = run.definition.dryRun === true && tool.kind === "write";
  if (pretend && !tool.dryRun) {
    notePlanned(frame, "changes", {
      tool: name,
      input: call.input,
      preview: (await preview(frame, tool, authorized)) ?? null,
    });
    throw new Halt({ type: "dry-run-ended", message: `${name} has no dry run, so what follows it cannot be known.` });
  }
  if (hasLongInteger(call.input)) {
    scope.note({ type: "notice", level: "warning", message: longIntegerWarning(`the arguments of ${name}`) });
  }
  scope.begin({ type: "tool.started", tool: name, blastRadius }, pretend ? "retry" : recoveryOf(tool));
  await scope.flush();
  const result = await invoke<ToolOutput>(frame, tool, authorized, (input, context) =>
    pretend && tool.dryRun ? tool.dryRun(input, context) : tool.run(input, context),
  ).catch(async (error) => {
    throw await redactedError(frame, call, error);
  });
  const value = asJson(name, result.output);
  if (!pretend) await checkOutput(frame, tool, name, value);
  const given = { output: value, shown: result.shown === undefined ? undefined : asJson(name, result.shown) };
  const kept = await redactedResult(frame, call, given);
  // The operator chose what `redactResult` masks, so its marks are part of the value.
  noteLiteralMarks(run, [kept.output, kept.shown]);
  const output = forCaller(frame, name, authorized, redactValue(run, kept.output));
  const most = authorized.decision.constraints?.maxOutputBytes;
  const shown = kept.shown === undefined ? undefined : bounded(redactValue(run, kept.shown), most);
  if (pretend) notePlanned(frame, "changes", { tool: name, input: call.input, result: output });
  return { output, shown, media: result.media, ...(pretend && { dryRun: true }) };
}

function recoveryOf({ recovery, recover }: Tool): IntentRecovery {
  return recovery === "ask" && recover ? "check" : recovery;
}

/** Applies `maxOutputBytes`. A model gets a clipped result. A step or a program gets all of it, or an error. */
function forCaller(frame: Frame, name: string, { decision, caller }: Authorized, value: Json): Json {
  const most = decision.constraints?.maxOutputBytes;
  const output = bounded(value, most);
  if (caller === undefined) return output;
  if (output !== value) {
    const message = `${name} ran, but its result is larger than the ${most} bytes that ${decision.rule} allows.`;
    throw new ReinsError("OUTPUT_TOO_LARGE", message, {
      hint: "Ask the tool for less, or raise that `constraints.maxOutputBytes`.",
    });
  }
  // A program's use of a value cannot be tracked, so it is refused here. A step's output is refused where it is used.
  if (caller === "program") refuseRedacted(frame, output, `${name} ran, but its result would hold`);
  return output;
}

function bounded(value: Json, maxBytes: number | undefined): Json {
  if (maxBytes === undefined || bytesOf(value) <= maxBytes) return value;
  return clip(readable(value), maxBytes);
}
