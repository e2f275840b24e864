import {
  type CallFacts,
  type Decision,
  didYouMean,
  type Json,
  messageOf,
  type ProposedCall,
  ReinsError,
  type ToolCall,
} from "@reins/core";
import { describeRefusal, notePlanned, wasRefused } from "../context/approval.ts";
import { type Frame, within } from "../context/frame.ts";
import { errorInfo, Halt } from "../context/halt.ts";
import { hold } from "../context/labels.ts";
import { unlessAborted } from "../context/timing.ts";
import { digestOf, recurringDigestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { BodyOf } from "../journal/record.ts";
import type { Entry } from "../journal/tree.ts";
import { ifAny, labelNames } from "../labels/sets.ts";
import { changeSince } from "./approval-details.ts";
import { askApproval, type Outdated } from "./ask.ts";
import { capDenial } from "./caps.ts";
import { execute } from "./execute.ts";
import { recoverInDoubtCall } from "./in-doubt.ts";
import type { Authorized, Caller } from "./invoke.ts";
import { flowOf, labelsOfResult, labelsToJudge, recordCallLabels, withCallLabels, withOwnLabels } from "./labels.ts";
import { refuseRedactedInput } from "./redaction.ts";
import { inputMismatch } from "./schemas.ts";
import type { AnyTool, CallOutcome, Toolset } from "./toolset.ts";

export interface CallOptions {
  caller?: Caller;
  /** The `run_code` call whose program makes this one. */
  parentCallId?: string;
  /** The tool through which a model made this call. */
  via?: string;
  /** For a program: an `ask` comes back as `DENY_REQUESTABLE`, until the program requests it with a reason. */
  requestable?: boolean;
  reason?: string;
  /** Replaces an `allow`, so that a person is asked even if the policy would not ask. */
  forcedAsk?: Decision;
  /** The intent of this same call in an earlier try of its step, if that may have taken effect. */
  repeats?: Entry;
  /** What stopped an earlier call of the same turn. This one may ask for its approval, but must not run yet. */
  blockedBy?: Halt;
  /** Shapes the outcome before it is recorded. */
  shape?(frame: Frame, outcome: CallOutcome): CallOutcome;
}

/**
 * The one way in which a tool is called, whoever proposed it: validate, authorize, record, execute, record. A bad call
 * is an outcome with an error. Only the run's own stopping is thrown.
 */
export async function governedCall(
  outer: Frame,
  toolset: Toolset,
  call: ToolCall,
  options: CallOptions = {},
): Promise<BodyOf<"tool.completed">> {
  const frame = withCallLabels(within(outer, outer.scope.with({ callId: call.id })));
  const { scope } = frame;
  const tool = toolset.find(call.name);
  const input = call.unparsed ?? call.input;
  const { parentCallId, via } = options;
  const proposal = { type: "tool.proposed", tool: call.name, input, parentCallId, via } as const;
  scope.child(keys.proposed).mark(proposal, digestOf([call.name, input]));
  const completed = await scope.effect<BodyOf<"tool.completed">>(async () => {
    let outcome: CallOutcome;
    try {
      frame.signal.throwIfAborted();
      outcome =
        (await recoverInDoubtCall(frame, tool, call, options.repeats)) ??
        (await authorizeAndRun(frame, await validateCall(frame, toolset, tool, call), call, options));
    } catch (error) {
      if (error instanceof Halt) throw error;
      frame.signal.throwIfAborted();
      outcome = { error: errorInfo(error, "TOOL_FAILED") };
      if (outcome.error?.code === "INVALID_ARGUMENTS" && wasAsked(frame) && !scope.slot.intent) {
        const message = `${call.name} no longer takes the arguments that were put up for approval, so it did not run.`;
        scope.note({ type: "notice", level: "warning", message });
      }
    }
    const shaped = options.shape?.(frame, outcome) ?? outcome;
    return { type: "tool.completed", tool: call.name, ...shaped, labels: labelsOfResult(frame) };
  });
  hold(outer, completed.labels);
  return completed;
}

async function validateCall(
  frame: Frame,
  toolset: Toolset,
  tool: AnyTool | undefined,
  call: ToolCall,
): Promise<AnyTool> {
  // A model that is told of a missing tool goes on without it, and the run would complete with the call never made.
  if (!tool && wasAsked(frame) && !wasRefused(frame)) {
    const error = new ReinsError(
      "TOOL_MISSING",
      `A call of ${call.name} was put up for approval, and the tool has gone since.`,
      {
        hint: "Restore the Action or the connection that provided it, and resume the run. The approval and its answer are kept.",
      },
    );
    throw new Halt({ type: "fatal", error });
  }
  if (!tool) {
    const names = toolset.visible.map(({ name }) => name);
    const hint =
      didYouMean(call.name, names) ?? (names.length > 0 ? `Available: ${names.slice(0, 40).join(", ")}.` : undefined);
    throw new ReinsError("UNKNOWN_TOOL", `No tool named "${call.name}" is available here.`, { hint });
  }
  let wrong: string | undefined;
  try {
    if (call.unparsed !== undefined) wrong = "They are not valid JSON.";
    else if ("run" in tool && tool.validate) await tool.validate(call.input);
    else wrong = await inputMismatch(frame, tool, call.input);
  } catch (error) {
    if (ReinsError.is(error)) throw error;
    wrong = messageOf(error);
  }
  if (wrong) throw new ReinsError("INVALID_ARGUMENTS", `The arguments for ${tool.name} are invalid. ${wrong}`);
  if ("run" in tool) refuseRedactedInput(frame, tool, call.input);
  return tool;
}

async function authorize(frame: Frame, tool: AnyTool, input: Json): Promise<Authorized> {
  const { id: runId, definition, envelopes } = frame.run;
  const facts: CallFacts = ("run" in tool && (await tool.inspect?.(input))) || {};
  const call: ProposedCall = { runId, tool, input, facts, principal: definition.principal, envelopes };
  if (frame.workspace.isWorktree) call.worktree = true;
  if (frame.permissions) call.permissions = frame.permissions;
  const known = frame.labels && (await labelsToJudge(frame, call));
  if (known) call.labels = labelNames(known.judged);
  const decision = await unlessAborted(frame.signal, frame.workspace.authorize(call));
  const labels = known && (await withOwnLabels(frame, call, decision, known));
  if (tool.source !== "action" || !("run" in tool)) return { call, decision, labels };
  const blastRadius = (await tool.blastRadius?.(input)) ?? 0;
  if (!(blastRadius >= 0 && blastRadius < Infinity)) {
    throw new ReinsError(
      "TOOL_FAILED",
      `The blastRadius of ${tool.id} must be a number of records, not ${blastRadius}.`,
    );
  }
  return { call, decision, labels, blastRadius };
}

function wasAsked({ scope }: Frame): boolean {
  return scope.children(keys.approval.prefix).some(({ slot }) => slot.intent);
}

async function authorizeAndRun(
  frame: Frame,
  tool: AnyTool,
  { name, input }: ToolCall,
  options: CallOptions,
): Promise<CallOutcome> {
  const { run, scope } = frame;
  let outdated: Outdated | undefined;
  // An approval is for these facts and labels. After the wait, the call is inspected and judged again.
  let approvedFor: string | undefined;
  for (;;) {
    const authorized = await authorize(frame, tool, input);
    const { facts } = authorized.call;
    let { decision } = authorized;
    if (decision.decision === "allow" && options.forcedAsk) decision = { ...decision, ...options.forcedAsk };
    // There must be no `await` between this check and the intent that `execute` records, or two calls could both take
    // the last of a cap.
    const used = run.journal.ledger.actions;
    if (decision.decision !== "deny" && authorized.blastRadius !== undefined && !used.keys.has(scope.key)) {
      decision = capDenial(run.envelopes, authorized.blastRadius, used, run.services.clock.now()) ?? decision;
    }
    const labels = ifAny(authorized.labels?.judged);
    scope.child(keys.decision(labels ? digestOf([decision, labels]) : recurringDigestOf(decision))).mark({
      type: "authority.decided",
      tool: name,
      ...decision,
      ...(Object.keys(facts).length > 0 && { facts }),
      labels,
    });
    const flow = flowOf(decision, authorized.labels);

    if (decision.decision === "deny") {
      return { error: { code: "DENIED", message: `Denied by ${decision.rule}: ${decision.reason}` } };
    }
    if ((decision.decision === "ask" || wasRefused(frame)) && approvedFor !== digestOf([facts, flow])) {
      if (options.requestable) {
        const hint = "Catch this error and `await error.request(reason)` to ask for approval.";
        return { error: { code: "DENY_REQUESTABLE", message: `${tool.id} has not run. ${decision.reason}`, hint } };
      }
      // A program's own reason must not hide why the labels ask.
      const reason =
        flow && options.reason
          ? `${decision.reason} The program says: ${options.reason}`
          : (options.reason ?? decision.reason);
      if (run.definition.dryRun) {
        notePlanned(frame, "approvals", { tool: name, input, reason, rule: decision.rule });
        if (tool.kind !== "write") {
          throw new Halt({ type: "dry-run-ended", message: `${name} cannot run without approval.` });
        }
      } else {
        const asked = options.forcedAsk ?? decision;
        const answer = await askApproval(frame, tool, authorized, { name, reason, asked, outdated, flow });
        if (!answer.approved) return { error: { code: "DENIED", message: describeRefusal(answer) } };
        // A grant's answer only ends the wait. The call runs if the grant still allows it when it is judged again.
        const change = answer.grant
          ? "the grant that answered it stopped applying"
          : await changeSince(frame, tool, authorized, answer.approval);
        outdated = change === undefined ? undefined : { id: answer.approval.id, change };
        approvedFor = outdated ? undefined : digestOf([facts, flow]);
        continue;
      }
    }
    if (options.blockedBy) throw options.blockedBy;
    frame.signal.throwIfAborted();
    const recordLabels = (): void =>
      authorized.labels && recordCallLabels(frame, authorized.call, decision, authorized.labels);
    if ("perform" in tool) {
      recordLabels();
      return tool.perform(frame, input);
    }
    run.budget.check();
    recordLabels();
    let outcome: CallOutcome;
    try {
      outcome = await execute(frame, tool, name, { ...authorized, caller: options.caller });
    } finally {
      recordLabels();
    }
    const isForModel = options.caller === undefined && facts.paths !== undefined;
    const instructions = isForModel ? await frame.folderInstructions?.take(frame, facts) : undefined;
    return instructions === undefined ? outcome : { ...outcome, instructions };
  }
}
