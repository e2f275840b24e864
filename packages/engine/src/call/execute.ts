import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import {
  type Decision,
  type Json,
  messageOf,
  type ProposedCall,
  ReinsError,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from "@reins/core";
import { notePlanned } from "../context/approval.ts";
import { readArtifact } from "../context/artifacts.ts";
import type { Frame } from "../context/frame.ts";
import { errorFrom, errorInfo, Halt, isSuspension } from "../context/halt.ts";
import { unlessAborted, withDeadline } from "../context/timing.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { IntentRecovery } from "../journal/record.ts";
import { hasLongInteger, longIntegerWarning } from "../language/long-numbers.ts";
import { clip } from "./excerpt.ts";
import { hideText, hideValue, noteLiteralMarks, noteMaskedFile, refuseMarks, refuseMaskedOverwrite } from "./marks.ts";
import { checkOutput } from "./schemas.ts";
import type { AnyTool, CallOutcome } from "./toolset.ts";

export interface Authorized {
  call: ProposedCall;
  decision: Decision;
  /** Present for an Action. */
  blastRadius?: number;
  caller?: Caller;
}

/** Who uses a result as data. Anyone else is a model, which can be shown a part and told so. */
export type Caller = "step" | "program";

/** After Ctrl-C a write gets this long to finish, since cutting it short would leave it in doubt. */
const writeGraceMs = 5000;
/** A tool with a time limit of its own gets this long to report what it has so far. */
const reportingMs = 2000;
/** An aborted built-in tool gets this long to end its processes. */
const endingMs = 2000;
const longestPreview = 100_000;

/** Names the setting that the limit came from. A model reads this too, so it does not invite a second call. */
function timeoutHint(tool: Tool, own: number | undefined, isFromRule: boolean): string | undefined {
  if (isFromRule) return "The host can raise `constraints.timeoutMs` in its rule for this tool.";
  if (own === undefined) return "The host can raise `limits.toolTimeoutMs` in its configuration.";
  if (tool.source === "mcp") return "The host can raise `toolTimeoutMs` on this tool's connection.";
  if (tool.source === "action") return "The host can raise this Action's `timeoutMs`.";
  return undefined;
}

/** Calls one of a tool's functions under the call's time limit. The tool gets copies, as the journal keeps the rest. */
export function invoke<Value>(
  frame: Frame,
  tool: Tool,
  { call, decision, caller }: Authorized,
  work: (input: Json, context: ToolContext) => Value | Promise<Value>,
): Promise<Value> {
  const { run, scope } = frame;
  const { constraints = {} } = decision;
  const own = tool.timeoutMs?.(call.input);
  const limit = Math.min(own ?? run.services.limits.toolTimeoutMs, constraints.timeoutMs ?? Infinity);
  const caution = tool.kind === "write" ? " It may still have taken effect." : "";
  const deadline = {
    ms: Math.min(own !== undefined && tool.source === "builtin" ? limit + reportingMs : limit, 2 ** 31 - 1),
    error: () =>
      new ReinsError("TOOL_TIMEOUT", `${tool.name} did not finish within ${limit} ms.${caution}`, {
        hint: timeoutHint(tool, own, limit === constraints.timeoutMs),
      }),
    grace: (reason: unknown) => (tool.kind === "write" && isSuspension(reason) ? writeGraceMs : 0),
  };
  return withDeadline(frame.signal, deadline, (signal) => {
    const context: ToolContext = {
      ...{ runId: run.id, principal: structuredClone(call.principal), facts: call.facts, constraints, signal },
      idempotencyKey: `${run.definition.idempotencyPrefix ?? run.id}:${scope.path}:${digestOf([tool.id, call.input]).slice(0, 8)}`,
      exact: caller !== undefined,
      redact: (text, around) => hideText(run, text, around),
      warn: (message) => scope.note({ type: "notice", level: "warning", message }),
      async saveNote(note) {
        signal.throwIfAborted();
        scope.child(keys.note(scope.slot.intent?.position ?? 0)).mark({ type: "value", value: note });
        await scope.flush();
      },
      readArtifact: async (reference) => (await readArtifact(frame, reference))?.content,
    };
    const working = (async () => work(structuredClone(call.input), context))();
    const isTracked = frame.workspace.tracker && tool.kind === "write" && tool.source === "builtin";
    if (!isTracked) return unlessAborted(signal, working);
    // The snapshot after an aborted command must not be taken while the sandbox is still ending it.
    const ended = (): Promise<unknown> =>
      Promise.race([working.catch(() => {}), delay(endingMs, null, { ref: false })]);
    return unlessAborted(signal, working).finally(() => signal.aborted && ended());
  });
}

export async function preview(frame: Frame, tool: AnyTool, authorized: Authorized): Promise<string | undefined> {
  if (!("run" in tool) || !tool.preview) return undefined;
  try {
    const shown = await invoke(frame, tool, authorized, (input, context) => tool.preview?.(input, context));
    return shown === undefined ? undefined : clip(frame.run.services.secrets.redact(shown), longestPreview);
  } catch (error) {
    frame.signal.throwIfAborted();
    return `No preview: ${messageOf(error)}`;
  }
}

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

/** Records the intent before its first wait, so that the caps just checked are reserved. */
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
    throw await redacted(frame, call, error);
  });
  const value = asJson(name, result.output);
  if (!pretend) await checkOutput(frame, tool, name, value);
  const given = { output: value, shown: result.shown === undefined ? undefined : asJson(name, result.shown) };
  const kept = await redactedResult(frame, call, given);
  // The operator chose what `redactResult` masks, so its marks are part of the value.
  noteLiteralMarks(run, [kept.output, kept.shown]);
  const output = forCaller(frame, name, authorized, hideValue(run, kept.output));
  const most = authorized.decision.constraints?.maxOutputBytes;
  const shown = kept.shown === undefined ? undefined : bounded(hideValue(run, kept.shown), most);
  if (pretend) notePlanned(frame, "changes", { tool: name, input: call.input, result: output });
  return { output, shown, media: result.media, ...(pretend && { dryRun: true }) };
}

function recoveryOf({ recovery, recover }: Tool): IntentRecovery {
  return recovery === "ask" && recover ? "check" : recovery;
}

/** A model is shown what fits. A step or a program gets all of it, or an error. */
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
  // What a program does with a value cannot be followed. A step's is refused where it is next used as data.
  if (caller === "program") refuseMarks(frame, output, `${name} ran, but its result would hold`);
  return output;
}

/** Refuses arguments in which a mark stands for a secret. Looking for one in the workspace does no harm. */
export function refuseMarkedInput(frame: Frame, tool: Tool, input: Json): void {
  if (tool.source === "builtin" && tool.realm === "files" && tool.kind === "read") return;
  const hint =
    "The real text is unchanged where it was read. To change such a file, use edit on other parts, with the mark in " +
    'neither "old" nor "new". To copy or use the secret, let a shell command read it from its file or variable. ' +
    "If you mean only the word, write it without the brackets.";
  refuseMarks(frame, input, `${tool.name} did not run: it would be given`, hint);
}

function bounded(value: Json, maxBytes: number | undefined): Json {
  if (maxBytes === undefined || Buffer.byteLength(JSON.stringify(value)) <= maxBytes) return value;
  return clip(typeof value === "string" ? value : JSON.stringify(value), maxBytes);
}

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

/** What a failing tool says is its result too, and may hold the same things. */
async function redacted({ run, signal }: Frame, call: ProposedCall, error: unknown): Promise<unknown> {
  if (!run.services.calls.redactResult || error instanceof Halt || signal.aborted) return error;
  const info = errorInfo(error, "TOOL_FAILED");
  const shown = asJson(call.tool.name, await run.services.calls.redactResult(info.message, call));
  return errorFrom({ ...info, message: typeof shown === "string" ? shown : JSON.stringify(shown) });
}

function asJson(name: string, value: unknown): Json {
  try {
    return typeof value === "string" ? value : JSON.parse(JSON.stringify(value) ?? "null");
  } catch (error) {
    throw new ReinsError("INVALID_OUTPUT", `${name} ran, but its result is not JSON: ${messageOf(error)}`);
  }
}
