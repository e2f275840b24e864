import type { Answer, Approval, ErrorInfo, Json } from "@reins/core";
import { useEffect, useState } from "preact/hooks";
import { ApiError, approvalPath, get, post } from "./api.ts";
import { asText, gist, oneLine } from "./format.ts";

export type Verdict = "approve" | "deny";

/** What became of an approval. It is small, since the tab stores it. */
export interface Outcome {
  id: string;
  runId: string;
  kind: Approval["kind"];
  stepId?: string;
  /** What was asked, on one line. */
  subject: string;
  /** Absent if the run stopped waiting before it got an answer. */
  answer?: Answer;
  /** What was clicked in this tab, if that came too late to count. */
  lost?: Verdict;
  /** Why the run could not go on after the answer. */
  resumeError?: string;
}

const mostStored = 200;
const changes = new EventTarget();
/** By approval, oldest first. */
const outcomes = new Map<string, Outcome>(JSON.parse(sessionStorage.getItem("outcomes") ?? "[]"));

export function outcomeOf(approval: Approval, given?: Answer): Outcome {
  const { id, runId, kind, stepId, tool, input, premises, reason } = approval;
  const subject = tool === undefined ? oneLine(reason) : `${oneLine(tool)} ${gist(premises?.resolvedInput ?? input)}`;
  const answer = given && {
    approved: given.approved,
    by: given.by,
    note: given.note && oneLine(given.note),
    response: given.response === undefined ? undefined : oneLine(asText(given.response)),
    respondedAt: given.respondedAt,
  };
  return { id, runId, kind, stepId, subject: subject.trim(), answer };
}

export function saveOutcome(outcome: Outcome): void {
  outcomes.set(outcome.id, outcome);
  sessionStorage.setItem("outcomes", JSON.stringify([...outcomes].slice(-mostStored)));
  changes.dispatchEvent(new Event("change"));
}

/** The outcomes of the approvals that this tab has shown. */
export function useOutcomes(): ReadonlyMap<string, Outcome> {
  const [, setVersion] = useState({});
  useEffect(() => {
    const changed = (): void => setVersion({});
    changes.addEventListener("change", changed);
    return () => changes.removeEventListener("change", changed);
  }, []);
  return outcomes;
}

/** Asks the server about an approval that has left the list, or that this tab has answered. */
export async function lookUpOutcome(approval: Approval, more?: Pick<Outcome, "lost" | "resumeError">): Promise<void> {
  const found = await get<{ status: string; answer?: Answer }>(`${approvalPath(approval.id)}?clip=1000`).catch(
    (error): { status: string; answer?: Answer } => {
      if (error instanceof ApiError && error.code === "RUN_NOT_FOUND") return { status: "withdrawn" };
      throw error;
    },
  );
  if (found.status === "open") return;
  saveOutcome({ ...outcomes.get(approval.id), ...outcomeOf(approval, found.answer), ...more });
}

export async function sendAnswer(
  approval: Approval,
  verdict: Verdict,
  body: { note?: string; response?: Json },
): Promise<void> {
  let resumeError: ErrorInfo | undefined;
  try {
    ({ resumeError } = await post<{ resumeError?: ErrorInfo }>(`${approvalPath(approval.id)}/${verdict}`, body));
  } catch (error) {
    const isLate = error instanceof ApiError && /^(APPROVAL_ANSWERED|APPROVAL_NOT_FOUND)$/.test(error.code);
    if (!isLate) throw error;
    return lookUpOutcome(approval, { lost: verdict });
  }
  // The line says what the server holds, not what was clicked.
  await lookUpOutcome(approval, { resumeError: resumeError && new ApiError(resumeError).message });
}
