import { type Answer, type Approval, type JsonObject, ReinsError, type Store } from "@reins/core";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { BodyOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { Secrets } from "../journal/secrets.ts";
import { fitToForm } from "./form.ts";
import type { Frame } from "./frame.ts";
import { errorInfo } from "./halt.ts";
import { answerKey } from "./inbox.ts";
import { onAbort, unlessAborted } from "./timing.ts";
import { idOfWait, waitFor } from "./wait.ts";

export interface Question extends Pick<Approval, "kind" | "tool" | "input" | "reason" | "schema"> {
  /** The preview, and what else the approval rests on, such as a file's hash. Computed only if someone is asked. */
  details?(): Promise<Pick<Approval, "preview" | "premises" | "grantable" | "labels">>;
  /** What identifies the question besides `tool` and `input`, such as resolved paths. A new value asks again. */
  binding?: unknown;
  /** The host's `approvalTimeoutMs` holds too. */
  timeoutMs?: number;
  /** With nobody to prompt, how long to wait in this process for an answer from elsewhere. */
  holdMs?: number;
  /** Ends the wait in this process. The question stays pending. */
  release?: AbortSignal;
}

export function questionKey({ tool, input, binding }: Pick<Question, "tool" | "input" | "binding">): string {
  return keys.approval(digestOf([tool, input, binding]));
}

/** Gives the answer to a question asked at this frame's key, or suspends the run until there is one. */
export function awaitAnswer(
  frame: Frame,
  question: Question,
  key = questionKey(question),
): Promise<BodyOf<"approval.resolved">> {
  return waitFor<BodyOf<"approval.resolved">>(frame, key, async (scope) => {
    const approval = await request(frame, scope, question);
    const { id, expiresAt } = approval;
    const { inbox, services } = frame.run;
    function result(): BodyOf<"approval.resolved"> | undefined {
      const answer = inbox.answer(id);
      return answer && { type: "approval.resolved", approval, ...answer };
    }
    async function expire(): Promise<BodyOf<"approval.resolved">> {
      const expiry = await postExpiry(services.store, approval);
      await inbox.refresh();
      return result() ?? { type: "approval.resolved", approval, ...expiry };
    }
    return {
      result,
      inboxKey: () => answerKey(id),
      deadline: expiresAt === undefined ? undefined : { at: Date.parse(expiresAt), result: expire },
      waitInProcess: () => waitInProcess(frame, approval, question),
      suspension: {
        reason: question.kind === "input" ? "input" : "approval",
        message: `Waiting for an answer to ${approval.id}: ${question.reason}`,
        until: expiresAt,
      },
    };
  });
}

/** Records the request at `scope`, unless an earlier attempt has left it pending. */
async function request(frame: Frame, scope: Scope, question: Question): Promise<Approval> {
  const { run } = frame;
  const id = idOfWait(frame, scope);
  const pending = run.journal.ledger.pending.get(frame.scope.key);
  if (pending?.id === id) return pending;

  const { kind, tool, input, reason, schema } = question;
  const details = await question.details?.();
  const { clock, limits } = run.services;
  const now = clock.now();
  const timeoutMs = Math.min(question.timeoutMs ?? Infinity, limits.approvalTimeoutMs ?? Infinity);
  const wanted: Approval = {
    id,
    runId: run.id,
    kind,
    stepId: scope.ids.stepId,
    tool,
    input,
    reason,
    schema,
    ...details,
    requestedAt: new Date(now).toISOString(),
    expiresAt: timeoutMs < Infinity ? new Date(now + timeoutMs).toISOString() : undefined,
  };
  const { approval } = scope.begin({ type: "approval.requested", approval: wanted }, "retry");
  await scope.flush();
  return approval;
}

/** A person's refusal at this frame's key stands, even if today's policy would not have asked. */
export function wasRefused({ run, scope }: Frame): boolean {
  const asked = run.journal.ledger.pending.get(scope.key);
  return asked !== undefined && run.inbox.answer(asked.id)?.approved === false;
}

export function hasExpired({ expiresAt }: Approval, now: number): boolean {
  return expiresAt !== undefined && Date.parse(expiresAt) <= now;
}

/** An expiry is an answer in the inbox like any other, so of it and a person's answer only the first counts. */
export async function postExpiry(store: Store, { id, runId, expiresAt = "" }: Approval): Promise<Answer> {
  const expiry: Answer = { approved: false, timedOut: true, respondedAt: expiresAt };
  await store.post(runId, answerKey(id), JSON.stringify(expiry));
  return expiry;
}

/** How often the `ask` option is asked for an answer that fits the question's schema. */
const maxPrompts = 3;

async function waitInProcess(frame: Frame, approval: Approval, { holdMs, release }: Question): Promise<void> {
  const { run, signal } = frame;
  const { inbox, services } = run;
  const { ask } = run.options;
  if (!ask && !holdMs) return;

  /** Runs `wait` until it is of no more use. */
  async function whileOpen(wait: (needless: AbortSignal) => Promise<void>, until: number): Promise<void> {
    signal.throwIfAborted();
    if (inbox.answer(approval.id) || hasExpired(approval, services.clock.now()) || release?.aborted) return;
    const needless = new AbortController();
    const stopTimer = until < Infinity ? services.clock.at(until, () => needless.abort()) : undefined;
    const stopWatching = inbox.onChange(() => {
      if (inbox.answer(approval.id)) needless.abort();
    });
    try {
      await wait(AbortSignal.any([signal, needless.signal, ...(release ? [release] : [])]));
    } finally {
      stopWatching();
      stopTimer?.();
    }
    signal.throwIfAborted();
  }

  const expiry = approval.expiresAt === undefined ? Infinity : Date.parse(approval.expiresAt);
  if (ask) return run.asking(() => whileOpen((needless) => askInProcess(frame, approval, needless), expiry));
  const hold = (needless: AbortSignal): Promise<void> => new Promise((resolve) => onAbort(needless, resolve));
  return whileOpen(hold, Math.min(expiry, services.clock.now() + (holdMs ?? 0)));
}

/** Asks through the `ask` option. The answer goes to the inbox like any other, so the first wins wherever it was given. */
async function askInProcess({ run, scope, signal }: Frame, approval: Approval, needless: AbortSignal): Promise<void> {
  const { inbox, services, options } = run;
  const { clock, secrets, store } = services;
  const refuse = (refusal: unknown): undefined => {
    const { message, hint = "" } = errorInfo(refusal, "INVALID_INPUT");
    scope.note({ type: "notice", level: "warning", message: `${message} ${hint}` });
  };

  for (let prompts = 0; prompts < maxPrompts && !needless.aborted; prompts++) {
    // A prompt that fails has given no answer, so the approval stays pending.
    const given = await unlessAborted(needless, (async () => options.ask?.(approval, needless))()).catch(
      () => undefined,
    );
    signal.throwIfAborted();
    if (!given || hasExpired(approval, clock.now())) return;

    const secret = secretInAnswer(secrets, approval, given);
    if (secret) return refuse(secret);
    const answer = await fitToForm(approval, given).catch(refuse);
    if (answer) {
      await store.post(run.id, answerKey(approval.id), secrets.stringify(answerOf(answer, clock.now())));
      return inbox.refresh();
    }
    // The reason is shown before the next prompt.
    await scope.flush();
  }
}

/**
 * Refuses a secret in the response to a step or a question. The response becomes a variable, where the secret would be
 * redacted.
 */
export function secretInAnswer(
  secrets: Secrets,
  { kind }: Approval,
  { approved, note, response = note }: Omit<Answer, "respondedAt">,
): ReinsError | undefined {
  const becomesVariable = approved && (kind === "step" || kind === "input");
  if (!becomesVariable || !secrets.foundIn(response)) return undefined;
  const source = secrets.sourceOf(response);
  const message = `The response holds one of the host's secrets${source ? `, from ${source}` : ""}, which a run cannot record.`;
  return new ReinsError("INVALID_INPUT", message, {
    hint: "The approval is still pending. Answer it without the secret.",
  });
}

export function answerOf({ approved, by, note, response, grant }: Omit<Answer, "respondedAt">, now: number): Answer {
  return { approved: approved === true, by, note, response, grant, respondedAt: new Date(now).toISOString() };
}

export function describeRefusal({ by, note, timedOut }: Answer): string {
  if (timedOut) return "Nobody answered before the request expired.";
  return `${by ?? "The operator"} refused it${note ? `: ${note}` : "."}`;
}

/** Adds to a dry run's report. */
export function notePlanned({ scope }: Frame, list: "changes" | "approvals", item: JsonObject): void {
  scope.child(keys.planned[list]).mark({ type: "planned", list, item: { path: scope.path, ...item } });
}
