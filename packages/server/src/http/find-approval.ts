import { type Answer, type Approval, answerSchema, ReinsError } from "@reins/core";
import type { Host } from "@reins/host";

interface FoundApproval extends Approval {
  status: "open" | "answered" | "withdrawn";
  answer?: Answer;
}

/** An approval's id is its run's whole id, a dot and a suffix. */
export function runIdOfApproval(id: string): string {
  return id.slice(0, Math.max(0, id.lastIndexOf(".")));
}

/** An approval and what has become of it, whether or not it still waits. */
export async function findApproval(host: Host, id: string): Promise<FoundApproval> {
  const runId = runIdOfApproval(id);

  // An answer moves from the run's state to its events, so reading the state first cannot miss it.
  const { approvals, keptAnswers = [] } = await host.get(runId);
  const open = approvals.find((approval) => approval.id === id);
  if (open) return { ...open, status: "open" };
  const stored = keptAnswers.find(({ approval }) => approval.id === id);
  if (stored) return withAnswer(stored);

  let requested: Approval | undefined;
  for await (const event of host.events(runId)) {
    if (event.type === "approval.resolved" && event.approval.id === id) return withAnswer(event);
    if (event.type === "approval.requested" && event.approval.id === id) requested = event.approval;
  }
  if (requested) return { ...requested, status: "withdrawn" };
  throw new ReinsError("APPROVAL_NOT_FOUND", `Run ${runId} has no approval ${JSON.stringify(id)}.`, {
    hint: "GET /api/approvals lists those that wait.",
  });
}

function withAnswer(given: Answer & { approval: Approval }): FoundApproval {
  return { ...given.approval, status: "answered", answer: answerSchema.parse(given) };
}
