import { type Answer, type Approval, type JsonObject, ReinsError } from "@reins/core";
import { digestOf } from "../journal/digest.ts";
import type { BodyOf } from "../journal/record.ts";
import type { Secrets } from "../journal/secrets.ts";
import type { Frame } from "./frame.ts";
import { suspend } from "./halt.ts";
import { answerKey } from "./inbox.ts";
import { unlessAborted } from "./timing.ts";

export interface Question extends Pick<Approval, "kind" | "tool" | "input" | "reason"> {
  /** What the person is shown besides. It is worked out only when they are asked. */
  details?(): Promise<Pick<Approval, "preview" | "premises">>;
  /** What else the answer is bound to. If this changes, it is asked again. */
  binding?: unknown;
}

export function questionKey({ tool, input, binding }: Pick<Question, "tool" | "input" | "binding">): string {
  return `@approval[${digestOf([tool, input, binding])}]`;
}

/** Gives the answer to a question asked at this frame's key, or suspends the run until there is one. */
export async function awaitAnswer(frame: Frame, question: Question): Promise<BodyOf<"approval.resolved">> {
  const { run } = frame;
  const { kind, tool, input, reason } = question;
  const scope = frame.scope.child(questionKey(question));
  return scope.effect<BodyOf<"approval.resolved">>(async () => {
    const id = `${run.id}.${digestOf(scope.key).slice(0, 10)}`;
    let approval = run.journal.ledger.pending.get(frame.scope.key);
    if (approval?.id !== id) {
      const details = { kind, stepId: scope.ids.stepId, tool, input, reason, ...(await question.details?.()) };
      const request: Approval = { id, runId: run.id, ...details, requestedAt: new Date().toISOString() };
      approval = scope.begin({ type: "approval.requested", approval: request }, "retry").approval;
      await scope.flush();
    }
    const pending = approval;
    const ask = (): Promise<Answer | undefined> => askInPlace(frame, pending);
    const answer = run.inbox.answer(id) ?? (await (frame.offTheClock?.(ask) ?? ask()));
    if (!answer) throw suspend(kind === "input" ? "input" : "approval", `Waiting for an answer to ${id}: ${reason}`);
    return { type: "approval.resolved", approval, ...answer };
  });
}

/** The answer goes through the inbox like any other, so that the first one wins wherever it was given. */
async function askInPlace({ run, scope, signal }: Frame, approval: Approval): Promise<Answer | undefined> {
  const { inbox, options, services } = run;
  if (!options.ask) return undefined;
  const ask = options.ask;
  return run.asking(async () => {
    signal.throwIfAborted();
    if (inbox.answer(approval.id)) return inbox.answer(approval.id);
    const elsewhere = new AbortController();
    const stop = inbox.onChange(() => inbox.answer(approval.id) && elsewhere.abort());
    const over = AbortSignal.any([signal, elsewhere.signal]);
    // A prompt that fails has given no answer, so the approval stays pending.
    const given = await unlessAborted(over, (async () => ask(approval, over))()).catch(() => undefined);
    stop();
    signal.throwIfAborted();
    const refusal = given && secretInAnswer(services.secrets, approval, given);
    if (refusal) scope.note({ type: "notice", level: "warning", message: `${refusal.message} ${refusal.hint}` });
    else if (given) {
      const answer = answerOf(given);
      await services.store.post(run.id, answerKey(approval.id), services.secrets.stringify(answer));
      await inbox.refresh();
    }
    return inbox.answer(approval.id);
  });
}

/** The response to a step or a question becomes a value, which would hold a redaction mark instead. */
export function secretInAnswer(
  secrets: Secrets,
  { kind }: Approval,
  { approved, note, response = note }: Omit<Answer, "respondedAt">,
): ReinsError | undefined {
  const isValue = approved && (kind === "step" || kind === "input");
  if (!isValue || !secrets.foundIn(response)) return undefined;
  const source = secrets.sourceOf(response);
  const message = `The response holds one of the host's secrets${source ? `, from ${source}` : ""}, which a run cannot record.`;
  return new ReinsError("INVALID_INPUT", message, {
    hint: "The approval is still pending. Answer it without the secret.",
  });
}

export function answerOf({ approved, by, note, response }: Omit<Answer, "respondedAt">): Answer {
  return { approved: approved === true, by, note, response, respondedAt: new Date().toISOString() };
}

export function describeRefusal({ by, note }: Answer): string {
  return `${by ?? "The operator"} refused it${note ? `: ${note}` : "."}`;
}

/** Adds to a dry run's report. */
export function notePlanned({ scope }: Frame, list: "changes" | "approvals", item: JsonObject): void {
  scope.child(`@planned-${list}`).mark({ type: "planned", list, item: { path: scope.path, ...item } });
}
