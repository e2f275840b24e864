import type { Answer, Approval, ErrorInfo, Grant, Json, Problem } from "@reins/core";
import { useEffect } from "preact/hooks";
import { ApiError, approvalPath, get, post } from "./api.ts";
import { asText, mainArgument, oneLine } from "./format.ts";
import { useRerender } from "./hooks.ts";

export type Verdict = "approve" | "deny";

/** What became of an approval. It holds only short texts, since the tab keeps it in `sessionStorage`. */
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
  /** What an answer of "always" in this tab has granted. */
  granted?: string;
}

const maxStored = 200;
const changes = new EventTarget();
/** By the approval's id, oldest first. */
const outcomes = new Map<string, Outcome>(JSON.parse(sessionStorage.getItem("outcomes") ?? "[]"));

export function outcomeOf(approval: Approval, fullAnswer?: Answer): Outcome {
  const { id, runId, kind, stepId, tool, input, premises, reason } = approval;
  const subject =
    tool === undefined ? oneLine(reason) : `${oneLine(tool)} ${mainArgument(premises?.resolvedInput ?? input)}`;
  const answer = fullAnswer && {
    approved: fullAnswer.approved,
    by: fullAnswer.by,
    grant: fullAnswer.grant,
    note: fullAnswer.note && oneLine(fullAnswer.note),
    response: fullAnswer.response === undefined ? undefined : oneLine(asText(fullAnswer.response)),
    respondedAt: fullAnswer.respondedAt,
  };
  return { id, runId, kind, stepId, subject: subject.trim(), answer };
}

export function saveOutcome(outcome: Outcome): void {
  outcomes.set(outcome.id, outcome);
  sessionStorage.setItem("outcomes", JSON.stringify([...outcomes].slice(-maxStored)));
  changes.dispatchEvent(new Event("change"));
}

/** The outcomes of the approvals that this tab has shown. */
export function useOutcomes(): ReadonlyMap<string, Outcome> {
  const rerender = useRerender();
  useEffect(() => {
    changes.addEventListener("change", rerender);
    return () => changes.removeEventListener("change", rerender);
  }, []);
  return outcomes;
}

interface ApprovalState {
  status: string;
  answer?: Answer;
}

async function fetchState(id: string): Promise<ApprovalState> {
  try {
    return await get<ApprovalState>(`${approvalPath(id)}?clip=1000`);
  } catch (error) {
    if (error instanceof ApiError && error.code === "RUN_NOT_FOUND") return { status: "withdrawn" };
    throw error;
  }
}

/** Asks the server about an approval that has left the list, or that this tab has answered. */
export async function lookUpOutcome(
  approval: Approval,
  extra?: Pick<Outcome, "lost" | "resumeError" | "granted">,
): Promise<void> {
  const found = await fetchState(approval.id);
  if (found.status === "open") return;
  saveOutcome({ ...outcomes.get(approval.id), ...outcomeOf(approval, found.answer), ...extra });
}

interface AnswerReply {
  resumeError?: ErrorInfo;
  grant?: Grant;
  warnings?: Problem[];
}

export async function sendAnswer(
  approval: Approval,
  verdict: Verdict,
  body: { note?: string; response?: Json; always?: true },
): Promise<void> {
  let reply: AnswerReply;
  try {
    reply = await post<AnswerReply>(`${approvalPath(approval.id)}/${verdict}`, body);
  } catch (error) {
    const isLate = error instanceof ApiError && /^(APPROVAL_ANSWERED|APPROVAL_NOT_FOUND)$/.test(error.code);
    if (!isLate) throw error;
    return lookUpOutcome(approval, { lost: verdict });
  }
  // The page shows the answer that the server recorded, and does not assume that it is the one just clicked.
  const { resumeError } = reply;
  await lookUpOutcome(approval, {
    resumeError: resumeError && new ApiError(resumeError).message,
    granted: describeGrant(reply),
  });
}

function describeGrant({ grant, warnings = [] }: AnswerReply): string | undefined {
  if (!grant) return undefined;
  const granted = `Granted from now on: ${grant.description}. To take it back: reins grants revoke ${grant.id}`;
  return [...warnings.map(({ message }) => message), granted].join(" ");
}
