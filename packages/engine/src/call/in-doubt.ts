// What to do about a call with an intent and no result: it began, and the journal does not say how it ended.
import { ReinsError, type ToolCall } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { Halt, suspend } from "../context/halt.ts";
import { keys } from "../journal/keys.ts";
import type { Entry } from "../journal/tree.ts";
import { redactedResult } from "./redact-result.ts";
import { hasAsked, settleQuestions } from "./server-questions.ts";
import type { AnyTool, CallOutcome } from "./toolset.ts";

/**
 * Gives the call's outcome if it must not run again, and nothing if it may. Suspends the run if only a person can tell.
 * `repeats` is the intent of the same call in an earlier try of its step.
 */
export async function recoverInDoubtCall(
  frame: Frame,
  tool: AnyTool | undefined,
  call: ToolCall,
  repeats: Entry | undefined,
): Promise<CallOutcome | undefined> {
  const { scope, workspace } = frame;
  // If the repeat already has a decision, the operator has allowed it. It may only have been waiting for an approval.
  const hasDecision = (): boolean => scope.children(keys.decision.prefix).length > 0;
  let intent = scope.slot.intent;
  const refused = intent && (await settleQuestions(frame));
  if (refused) return refused;
  if (!intent && repeats && !hasDecision()) intent = repeats;
  if (intent?.recovery !== "ask" && intent?.recovery !== "check") return undefined;
  if (intent === repeats) return askOperator(frame, call, intent, "its step failed without a usable result");

  if (workspace.tracker?.wasRolledBack(scope.key)) return undefined;
  const found = intent.recovery === "check" ? await askTool(frame, tool, call, intent) : "unknown";
  if (found === "retry") return undefined;
  if (found !== "unknown") return found;
  const how = hasAsked(frame)
    ? "was cut short after its server asked a question. A retry sends it again, and gives the server the recorded answer"
    : "no result was recorded";
  return askOperator(frame, call, intent, how);
}

async function askTool(
  frame: Frame,
  tool: AnyTool | undefined,
  { input }: ToolCall,
  intent: Entry,
): Promise<CallOutcome | "retry" | "unknown"> {
  const { run, scope } = frame;
  const noteAt = scope.child(keys.note(intent.position));
  // The note is durable before the change begins, so without one nothing was changed.
  if (!noteAt.slot.result) return "retry";
  if (!tool || !("run" in tool) || !tool.recover) return "unknown";

  const found = await tool.recover(input, await noteAt.value(() => null)).catch(() => "unknown" as const);
  if (typeof found === "string") return found;
  const facts = (await tool.inspect?.(input)) ?? {};
  const call = { runId: run.id, tool, input, facts, principal: run.definition.principal, envelopes: run.envelopes };
  return redactedResult(frame, call, found);
}

function askOperator({ run, scope }: Frame, call: ToolCall, intent: Entry, how: string): CallOutcome | undefined {
  // The operator's answer is for what earlier attempts left, not for a call that this one has cut short.
  const answer = intent.position < run.initialLength ? run.options.inDoubt : undefined;
  const input = run.services.secrets.stringify(call.input).slice(0, 300);
  const what = `The call ${call.name} ${input} at ${scope.path} began, and ${how}.`;
  if (answer === undefined) {
    const caution = "It may have taken effect, and a worker that lost the run may still be finishing it.";
    throw suspend("in-doubt", `${what} ${caution} Check, then resume with --in-doubt retry, skip or fail.`);
  }

  scope.note({ type: "notice", level: "warning", message: `${what} The operator chose to ${answer}.` });
  if (answer === "fail") throw new Halt({ type: "fatal", error: new ReinsError("IN_DOUBT", what) });
  const reason = "This call was cut short. It may have taken effect, and the operator chose not to repeat it.";
  return answer === "skip" ? { output: { skipped: true, reason } } : undefined;
}
