import { setTimeout as delay } from "node:timers/promises";
import {
  type Decision,
  type Json,
  messageOf,
  type ProposedCall,
  ReinsError,
  type Tool,
  type ToolContext,
} from "@reins/core";
import { readArtifact } from "../context/artifacts.ts";
import { readEarlierResult } from "../context/earlier-results.ts";
import type { Frame } from "../context/frame.ts";
import { isSuspension } from "../context/halt.ts";
import { unlessAborted, withDeadline } from "../context/timing.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import { connectionRecorder } from "./connections.ts";
import { clip } from "./excerpt.ts";
import type { CallLabels } from "./labels.ts";
import { redactText } from "./redaction.ts";
import { withQuestions } from "./server-questions.ts";
import type { AnyTool } from "./toolset.ts";

export interface Authorized {
  call: ProposedCall;
  decision: Decision;
  /** Present for an Action. */
  blastRadius?: number;
  caller?: Caller;
  labels?: CallLabels;
}

/** A caller that uses the result as data, and so needs all of it. Without one, the caller is a model. */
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

/**
 * Calls one of a tool's functions under the call's time limit. The tool gets copies, so it cannot change what is
 * recorded.
 */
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
  return withDeadline(frame.signal, deadline, (signal, pause) => {
    const context: ToolContext = {
      runId: run.id,
      principal: structuredClone(call.principal),
      facts: call.facts,
      constraints,
      signal,
      idempotencyKey: `${run.definition.idempotencyPrefix ?? run.id}:${scope.path}:${digestOf([tool.id, call.input]).slice(0, 8)}`,
      exact: caller !== undefined,
      redact: (text, around) => redactText(run, text, around),
      warn: (message) => scope.note({ type: "notice", level: "warning", message }),
      recordConnection: connectionRecorder(scope, signal),
      async saveNote(note) {
        signal.throwIfAborted();
        scope.child(keys.note(scope.slot.intent?.position ?? 0)).mark({ type: "value", value: note });
        await scope.flush();
      },
      readArtifact: async (reference) =>
        (await readArtifact(frame, reference))?.content ?? readEarlierResult(frame, reference),
    };
    if (tool.source === "mcp") {
      const input = call.input;
      return withQuestions(frame, { tool, input, context, pause }, async (asking) =>
        work(structuredClone(input), asking),
      );
    }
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
