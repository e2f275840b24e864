import { ReinsError } from "@reins/core";
import { awaitAnswer, describeRefusal, notePlanned, wasRefused } from "../context/approval.ts";
import type { Frame } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { recordHostValue } from "../context/host-values.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import { ifAny, type Labels, labelNames } from "../labels/sets.ts";
import type { WebhookRequest } from "./webhook-request.ts";

const tool = "webhook";

/** What the policy puts on a webhook's answer. An error can quote the answer, so it has them too. */
export async function labelsOfAnswer(frame: Frame): Promise<Labels> {
  const names = (await frame.run.services.labels?.ofWebhook()) ?? [];
  const source = { source: tool, path: frame.scope.path, via: [] };
  return recordHostValue(frame, "webhook-labels", names).map((label) => ({ label, ...source }));
}

/** Resolves if a webhook that holds these labels may be sent. Until a person has answered, the run is suspended. */
export async function authorizeFlow(frame: Frame, request: WebhookRequest, labels: Labels): Promise<void> {
  const { run, scope } = frame;
  const { method, url, headers, body, idempotencyKey } = request;
  // Data can leave in any part of a request, so the approver is shown all of it.
  const input = { method, url: url.href, headers, idempotencyKey, body: JSON.parse(body ?? "null") };
  const { principal } = run.definition;
  const decision = await run.services.labels?.authorizeWebhook({ input, principal, labels: labelNames(labels) });
  if (!decision) return;
  const decided = { type: "authority.decided", tool, ...decision, labels: ifAny(labels) } as const;
  scope.child(keys.decision(digestOf(decided))).mark(decided);

  const { rule, reason } = decision;
  if (decision.decision === "deny") throw new ReinsError("DENIED", `Denied by ${rule}: ${reason}`);
  if (decision.decision === "allow" && !wasRefused(frame)) return;
  if (run.definition.dryRun) {
    notePlanned(frame, "approvals", { tool, input, reason, rule });
    if (method === "GET") throw new Halt({ type: "dry-run-ended", message: "A webhook cannot go without approval." });
    return;
  }
  const details = async (): Promise<{ labels?: Labels }> => ({ labels: ifAny(labels) });
  const answer = await awaitAnswer(frame, { kind: "tool", tool, input, reason, binding: labels, details });
  if (!answer.approved) throw new ReinsError("DENIED", `The webhook was not sent. ${describeRefusal(answer)}`);
}
