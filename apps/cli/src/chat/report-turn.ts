import { type EventOf, type Suspension, textOf } from "@reins/core";
import type { ConversationRun, RunResult } from "@reins/host";
import { describeNextSteps } from "../next-steps.ts";
import { printStderr } from "../output.ts";
import { formatCount, formatDuration, formatUsage, indent, oneLine } from "../text.ts";
import type { Conversation } from "./conversation.ts";
import { printMarkdown } from "./turn-view.ts";

/** Reminds the person of where a conversation stood: what they last asked, and what they were last told. */
export function recallTurn({ messages, status, abandoned }: ConversationRun): void {
  const asked = messages.find(({ role }) => role === "user");
  const answer = messages.findLast((message) => message.role === "assistant" && textOf(message) !== "");
  if (asked) printStderr(`> ${oneLine(textOf(asked), 400)}`, "dim");
  if (answer) printMarkdown(textOf(answer));
  if (status === "suspended" || status === "failed" || abandoned) {
    printStderr("That turn did not finish. /resume takes it up, and a message goes on from here.", "yellow");
  }
  printStderr("");
}

/** Says how a turn ended, and what the person can type next. */
export async function reportTurn(
  conversation: Conversation,
  result: RunResult,
  durationMs: number,
  hasChangedFiles: boolean,
): Promise<void> {
  if (result.status === "failed") {
    printStderr(`${result.error.message} [${result.error.code}]`, "red");
    if (result.error.hint) printStderr(indent(result.error.hint));
    printStderr("/resume tries again. A message goes on from here.", "dim");
  } else if (result.status === "suspended") {
    printStderr(result.message, "yellow");
    const { flags } = conversation;
    printStderr(
      adviceFor(result) ?? describeNextSteps(flags, result.runId, result, result.approvals, result.waits),
      "dim",
    );
  } else if (result.status === "cancelled") {
    printStderr("Stopped.", "yellow");
  }

  const changes = hasChangedFiles ? await describeChanges(conversation, result.runId) : "";
  printStderr(`${formatDuration(durationMs)}, ${formatUsage(result.usage)}.${changes}\n`, "dim");
}

/** A fallback is for one turn, so the next would meet the same limit or outage first. */
export function reportFallback(moves: EventOf<"task.moved">[]): void {
  const first = moves.find(({ reason }) => reason !== "requested");
  const last = moves.at(-1);
  if (!first || !last || last.reason === "requested" || first.from === last.to) return;
  const command = last.to === last.runtime ? `/runtime ${last.runtime}` : `/model ${last.model ?? last.to}`;
  printStderr(`The next turn tries ${first.from} first. To stay on ${last.to}, type ${command}`, "dim");
}

function adviceFor({ reason }: Suspension): string | undefined {
  if (reason === "approval" || reason === "input") return "/resume asks again. A message goes on without the answer.";
  if (reason === "rate-limit") return "/resume goes on, later or after /runtime NAME or /model MODEL.";
  if (reason === "budget") return "A message goes on, with the budget anew.";
  if (reason === "quota") return "/resume goes on, once the quota has room. `reins quotas` shows what is used.";
  return undefined;
}

async function describeChanges({ host }: Conversation, runId: string): Promise<string> {
  const { folders } = await host.changes(runId);
  const paths = new Set(folders.flatMap(({ files }) => files.map(({ path }) => path)));
  if (paths.size === 0) return "";
  const count = formatCount(paths.size, "file");
  const isInWorktree = folders.some(({ worktree }) => worktree);
  return isInWorktree ? ` The worktree has ${count} changed: /diff, /apply` : ` Changed ${count}: /diff, /undo`;
}
