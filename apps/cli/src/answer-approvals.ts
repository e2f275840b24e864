import type { Json } from "@reins/core";
import type { Approved, AttemptOptions, Host, Run } from "@reins/host";
import { runInForeground } from "./attempt/foreground.ts";
import { badInput, exitCodes } from "./errors.ts";
import { actingUser, refuseBudgetWithoutResume } from "./flag-values.ts";
import type { Flags } from "./flags.ts";
import type { Invocation } from "./invocation.ts";
import { suggestedCommand } from "./next-steps.ts";
import { printResult, printStderr } from "./output.ts";
import { reportGrant } from "./report-grant.ts";

/** The body of `approve` and `deny`. Answers each approval in turn, and stops at the first that cannot be answered. */
export async function answerApprovals(
  invocation: Invocation,
  verdict: "approve" | "deny",
  response?: { text: string; value: Json },
): Promise<number> {
  const { args, flags } = invocation;
  refuseBudgetWithoutResume(flags);
  const { always, prefix } = flags;
  if (prefix !== undefined && !always) throw badInput("A prefix applies only to a grant.", "Add --always.");

  const host = await invocation.openHost();
  const approved = verdict === "approve";
  const answer = { by: actingUser(flags), note: flags.note, response: response?.value };
  const pending = response ? await host.approvals() : [];
  const answered: Approved[] = [];
  for (const id of new Set(args)) {
    const covered = answered.flatMap((earlier) => earlier.covered ?? []).find((each) => each.id === id);
    // A form reads the text by its field's type. Parsed here, the version 1.10 would become 1.1.
    const isForm = pending.some((each) => each.id === id && each.schema);
    const given = isForm ? { ...answer, response: response?.text } : answer;
    const approval = covered ?? (await host[verdict](id, { ...given, always, prefix, wake: !flags.resume }));
    answered.push(approval);
    printStderr(`${approved ? "Approved" : "Denied"} ${id}.`);
    reportGrant(flags, approval);
  }

  const stoppedRunIds: string[] = [];
  const liveRunIds: string[] = [];
  for (const runId of new Set(answered.map((approval) => approval.runId))) {
    const { status, abandoned, open } = await host.get(runId);
    // An open run is driven by a client, such as one of `reins mcp`, and cannot be resumed from here.
    if (open) printStderr(`Run ${runId} takes up the answer when its client repeats the call.`);
    else if (status === "running" && !abandoned) liveRunIds.push(runId);
    else stoppedRunIds.push(runId);
  }
  const waitingNote = flags.resume ? " Waiting until it has." : "";
  for (const runId of liveRunIds) {
    printStderr(`Run ${runId} is live, and takes up the answer by itself.${waitingNote}`);
  }

  const otherRunIds = new Set(answered.flatMap(({ covered = [] }) => covered.map(({ runId }) => runId)));
  for (const { runId } of answered) otherRunIds.delete(runId);
  if (otherRunIds.size > 0) printStderr(`Other runs can go on too: ${suggestedCommand(flags, "resume", "--all")}`);

  if (flags.resume) {
    return runInForeground(invocation, async (_, options, signal) => {
      const resumed = await Promise.all(stoppedRunIds.map((runId) => host.resume(runId, options)));
      const watched = liveRunIds.map((runId) => resumeIfAnswerMissed(host, runId, { ...options, signal }, flags));
      return [...resumed, ...watched];
    });
  }

  for (const runId of stoppedRunIds) printStderr(`Go on with: ${suggestedCommand(flags, "resume", runId)}`);
  const answers = answered.map((approval) => ({ ...approval, approved, ...answer }));
  await printResult(flags, answers, () => "");
  return exitCodes.done;
}

/** The process that holds a live run may suspend it before seeing the answer. This command then resumes the run. */
async function resumeIfAnswerMissed(
  host: Host,
  runId: string,
  options: AttemptOptions & { signal: AbortSignal },
  flags: Flags,
): Promise<Run | undefined> {
  const run = await host.proceed(runId, options);
  if (!run && options.signal.aborted) {
    printStderr(`If it suspends, go on with: ${suggestedCommand(flags, "resume", runId)}`);
  }
  return run;
}
