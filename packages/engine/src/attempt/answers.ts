// Reads and answers a run's approvals from outside any attempt, through the run's inbox.
import { type Answer, type Approval, answerSchema, ReinsError, type Store, type StoredRun } from "@reins/core";
import { answerOf, hasExpired, postExpiry, secretInAnswer } from "../context/approval.ts";
import { fitToForm } from "../context/form.ts";
import { answerKey } from "../context/inbox.ts";
import type { RunServices } from "../context/services.ts";
import { readDefinition } from "../journal/history.ts";

/** A run's pending approvals, split by whether they have an answer yet. Given `now`, an expiry counts as one. */
export async function approvalsOf(
  store: Store,
  run: StoredRun,
  now = -Infinity,
): Promise<{ open: Approval[]; answered: Approval[] }> {
  const { pending } = run.state;
  const inbox = pending.length > 0 ? await store.inbox(run.id, answerKeysOf(pending)) : new Map();
  const isAnswered = (approval: Approval): boolean => inbox.has(answerKey(approval.id)) || hasExpired(approval, now);
  return { open: pending.filter((approval) => !isAnswered(approval)), answered: pending.filter(isAnswered) };
}

/** The answers that have been given, and that no attempt has taken up yet. */
export async function keptAnswersOf(store: Store, run: StoredRun): Promise<(Answer & { approval: Approval })[]> {
  const { pending } = run.state;
  if (pending.length === 0) return [];
  const inbox = await store.inbox(run.id, answerKeysOf(pending));
  return pending.flatMap((approval) => {
    const text = inbox.get(answerKey(approval.id));
    return text === undefined ? [] : [{ ...answerSchema.parse(JSON.parse(text)), approval }];
  });
}

function answerKeysOf(approvals: Approval[]): string[] {
  return approvals.map(({ id }) => answerKey(id));
}

export function runIdOf(approvalId: string): string {
  return approvalId.slice(0, Math.max(0, approvalId.lastIndexOf(".")));
}

export async function answerApproval(
  { store, clock, secretsFor }: RunServices,
  run: StoredRun | undefined,
  id: string,
  answer: Omit<Answer, "respondedAt">,
): Promise<Approval> {
  const approval = run?.state.pending.find((pending) => pending.id === id);
  if (run && approval) {
    const secrets = secretsFor((await readDefinition(store, run.id)).principal);
    const refusal = secretInAnswer(secrets, approval, answer);
    if (refusal) throw refusal;
    const now = clock.now();
    const fitted = hasExpired(approval, now) ? answer : await fitToForm(approval, answer);
    if (hasExpired(approval, now)) await postExpiry(store, approval);
    else if (await store.post(run.id, answerKey(id), secrets.stringify(answerOf(fitted, now)))) return approval;
  }
  const earlier = run && (await store.inbox(run.id)).get(answerKey(id));
  if (!earlier) {
    throw new ReinsError("APPROVAL_NOT_FOUND", `No approval ${JSON.stringify(id)} is pending.`, {
      hint: "`reins approvals` lists those that are.",
    });
  }
  const { approved, by, grant, timedOut, respondedAt }: Answer = JSON.parse(earlier);
  if (timedOut) {
    throw new ReinsError("APPROVAL_EXPIRED", `${id} expired at ${respondedAt}, and counts as refused.`, {
      hint: `This answer was not recorded. \`reins show ${run?.id}\` tells how the run stands.`,
    });
  }
  // A person who goes through a list of approvals cannot know that an earlier "always" has answered this one.
  if (approval && grant && answer.approved) return approval;
  const answerer = grant ? `the grant ${grant}` : by;
  const verdict = `${approved ? "approved" : "denied"}${answerer ? ` by ${answerer}` : ""}`;
  throw new ReinsError("APPROVAL_ANSWERED", `${id} was already ${verdict}, at ${respondedAt}. That answer stands.`);
}
