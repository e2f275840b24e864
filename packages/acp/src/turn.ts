// One prompt turn: a run is started, shown to the editor, and asked about, until it stops.
import { setImmediate as nextTurn } from "node:timers/promises";
import { type AgentContext, methods, type SessionUpdate, type StopReason } from "@agentclientprotocol/sdk";
import { type Approval, hasCode } from "@reins/core";
import type { AttemptOptions, Run, RunResult } from "@reins/host";
import { protocolError } from "./errors.ts";
import { askInForm } from "./form.ts";
import { permissionRequest } from "./permission.ts";
import { note, questionNote, type Translator } from "./updates.ts";

export type Ask = NonNullable<AttemptOptions["ask"]>;

/** What the turns of one session share. */
export interface TurnContext {
  sessionId: string;
  client: AgentContext;
  /** Who is recorded as answering. */
  by: string;
  /** The editor can show a form. */
  hasForms: boolean;
  translator: Translator;
  /** The lasting answers about MCP servers, by what was shown. Each turn is a new run, which would ask again. */
  serverAnswers: Map<string | undefined, boolean>;
  show(updates: SessionUpdate[]): Promise<void>;
  /** Shows the warnings that are new to the session. */
  warn(run: Run): Promise<void>;
}

const stopReasons = new Map<string, StopReason>([
  ["OUTPUT_TRUNCATED", "max_tokens"],
  ["TURN_LIMIT", "max_turn_requests"],
  ["CONTENT_FILTERED", "refusal"],
]);

export async function runTurn(
  context: TurnContext,
  start: (ask: Ask) => Promise<Run>,
  cancelled: AbortSignal,
): Promise<StopReason> {
  const { sessionId, client, by, hasForms, translator, serverAnswers, show } = context;
  const started = Promise.withResolvers<void>();
  /** Settles once the editor has been sent every event so far. */
  let shown = started.promise;

  async function ask(approval: Approval, signal: AbortSignal): ReturnType<Ask> {
    const isForm = hasForms && approval.schema !== undefined;
    // Any other question suspends the run, and the next prompt answers it.
    if (approval.kind === "input" && !isForm) return undefined;
    const isServer = approval.kind === "skill";
    const remembered = isServer ? serverAnswers.get(approval.preview) : undefined;
    if (remembered !== undefined) return { approved: remembered, by };

    // The editor must know of a call before it is asked about it.
    await nextTurn();
    await shown;
    const call = translator.callOf(approval);
    if (isForm) {
      const answer = await askInForm(client, { sessionId, toolCallId: call?.toolCallId }, approval, signal);
      return answer && { ...answer, by };
    }

    const request = permissionRequest(approval, call);
    const { toolCallId, title, kind } = request.toolCall;
    if (!call) await show([{ sessionUpdate: "tool_call", toolCallId, title: title ?? "", kind: kind ?? "other" }]);

    const { outcome } = await client.request(
      methods.client.session.requestPermission,
      { sessionId, ...request },
      { cancellationSignal: signal },
    );
    // An option that was not on offer is no answer.
    const chosen = request.options.find(({ optionId }) => "optionId" in outcome && optionId === outcome.optionId);
    const approved = chosen?.kind.startsWith("allow") === true;
    if (!call)
      await show([{ sessionUpdate: "tool_call_update", toolCallId, status: approved ? "completed" : "failed" }]);
    if (!chosen || outcome.outcome !== "selected") return undefined;

    const always = chosen.kind.endsWith("always");
    if (always && isServer) serverAnswers.set(approval.preview, approved);
    return { approved, by, always: always && !isServer };
  }

  const run = await start(ask);
  let cancelling: Promise<void> | undefined;
  function cancel(): void {
    cancelling ??= run.cancel().catch((error) => {
      if (!hasCode(error, "RUN_FINISHED")) run.interrupt();
    });
  }
  if (cancelled.aborted) cancel();
  cancelled.addEventListener("abort", cancel);

  started.resolve(context.warn(run));
  for await (const event of run.events()) {
    shown = shown.then(async () => show(await translator.updatesOf(event)));
  }
  const result = await run.result();
  cancelled.removeEventListener("abort", cancel);
  await Promise.all([shown, cancelling]);

  const isQuestion = !cancelled.aborted && questionIn(result) !== undefined;
  if (!isQuestion) await show(translator.endCalls());
  return cancelled.aborted ? "cancelled" : stopReasonOf(result, show);
}

/** The question that a run waits to have answered. */
export function questionIn(run: { status: string; approvals?: Approval[] }): Approval | undefined {
  return run.status === "suspended" ? run.approvals?.find(({ kind }) => kind === "input") : undefined;
}

async function stopReasonOf(result: RunResult, show: TurnContext["show"]): Promise<StopReason> {
  if (result.status === "completed") return "end_turn";
  if (result.status === "cancelled") return "cancelled";
  if (result.status === "failed") {
    const reason = stopReasons.get(result.error.code);
    if (!reason) throw protocolError(result.error, result.runId);
    await show([note(result.error.message)]);
    return reason;
  }

  const question = questionIn(result);
  if (question) {
    await show([questionNote(question)]);
    return "end_turn";
  }
  if (result.reason === "interrupted") return "cancelled";
  if (result.reason === "budget") {
    await show([note(result.message)]);
    return "max_tokens";
  }
  const hint = `Send a message to go on from here, or see \`reins show ${result.runId}\`.`;
  throw protocolError({ code: "SUSPENDED", message: result.message, hint }, result.runId);
}
