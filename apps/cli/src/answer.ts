import type { Approval, Json } from "@reins/core";
import type { Run } from "@reins/host";
import { attend, budgetOf } from "./attempt/attend.ts";
import { badInput, exitCodes } from "./errors.ts";
import { person } from "./flag-values.ts";
import { commandLine } from "./next-steps.ts";
import { printResult, tell } from "./output.ts";
import type { Invocation } from "./table.ts";

/** Answers each approval in turn, and stops at the first that cannot be answered. */
export async function answer(invocation: Invocation, verdict: "approve" | "deny", response?: Json): Promise<number> {
  const { args, flags } = invocation;
  if (budgetOf(flags) && !flags.resume) throw badInput("A budget applies only when the run goes on.", "Add --resume.");
  const host = await invocation.host();
  const given = { by: person(flags), note: flags.note, response };
  const answered: Approval[] = [];
  for (const id of new Set(args)) {
    answered.push(await host[verdict](id, { ...given, wake: !flags.resume }));
    tell(`${verdict === "approve" ? "Approved" : "Denied"} ${id}.`);
  }

  const [waiting, live]: [string[], string[]] = [[], []];
  for (const runId of new Set(answered.map((approval) => approval.runId))) {
    const { status, abandoned, open } = await host.get(runId);
    if (open) tell(`Run ${runId} takes up the answer when its client repeats the call.`);
    else (status === "running" && !abandoned ? live : waiting).push(runId);
  }
  const meanwhile = flags.resume ? " Waiting until it has." : "";
  for (const runId of live) tell(`Run ${runId} is live, and takes up the answer by itself.${meanwhile}`);
  if (flags.resume) {
    return attend(invocation, async (_, options, signal) => {
      // A live worker may suspend before it sees the answer, and then the run is this command's to go on with.
      async function ifMissed(runId: string): Promise<Run | undefined> {
        const run = await host.proceed(runId, { ...options, signal });
        if (!run && signal.aborted) tell(`If it suspends, go on with: ${commandLine(flags, "resume", runId)}`);
        return run;
      }
      const resumed = await Promise.all(waiting.map((id) => host.resume(id, options)));
      return [...resumed, ...live.map(ifMissed)];
    });
  }
  for (const runId of waiting) tell(`Go on with: ${commandLine(flags, "resume", runId)}`);
  const answers = answered.map((approval) => ({ ...approval, approved: verdict === "approve", ...given }));
  await printResult(flags, answers, () => "");
  return exitCodes.done;
}
