import { endsAttempt, type RunEvent } from "@reins/core";
import type { AttemptOptions, Host, Run } from "@reins/host";
import { exitCodes, reportError, reportProblems } from "../errors.ts";
import { budgetFromFlags } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { describeHeldQuestion } from "../next-steps.ts";
import { printJson } from "../output.ts";
import { canAsk } from "../terminal.ts";
import { askAtTerminal } from "./ask.ts";
import { reportChangedFiles } from "./changed-files.ts";
import { type Outcome, reportOutcome } from "./outcome.ts";
import { createProgressReporter } from "./progress.ts";
import { openView, stopOnInterruption } from "./view.ts";

/** When several runs end differently, the command exits with the first of these codes that any of them got. */
const exitCodePriority = [exitCodes.stopped, exitCodes.failed, exitCodes.badInput, exitCodes.suspended];

/** A run that has started, or a promise of one that may start later or turn out not to be needed. */
type PendingRun = Run | Promise<Run | undefined>;

/**
 * Starts or resumes runs with `start`, shows their progress until they stop, and returns the exit code. A `start` that
 * takes long to start them all tells `started` of each, so that it is shown meanwhile.
 */
export async function runInForeground(
  invocation: Invocation,
  start: (
    host: Host,
    options: AttemptOptions,
    interruption: AbortSignal,
    started: (run: Run) => void,
  ) => Promise<PendingRun[]>,
): Promise<number> {
  const { flags } = invocation;
  const budget = budgetFromFlags(flags);
  const host = await invocation.openHost();
  const interruption = catchInterruption();

  const view = openView(flags);
  const ask = canAsk() ? askAtTerminal(view, host, flags) : undefined;

  const startedRuns: Run[] = [];
  const watched = new Map<PendingRun, Promise<Outcome | undefined>>();
  let pendingRuns: PendingRun[] = [];
  pendingRuns = await start(host, { budget, ask }, interruption, (run) => {
    pendingRuns.push(run);
    // Until there is a second, it is not known whether lines need their run's id.
    if (pendingRuns.length === 2) pendingRuns.forEach(watchOnce);
    else if (pendingRuns.length > 2) watchOnce(run);
  });

  function watchOnce(pending: PendingRun): Promise<Outcome | undefined> {
    const outcome = watched.get(pending) ?? watch(pending);
    watched.set(pending, outcome);
    // Reported below, with the others.
    outcome.catch(() => {});
    return outcome;
  }

  stopOnInterruption(interruption, view, startedRuns);

  async function watch(pending: PendingRun): Promise<Outcome | undefined> {
    const run = await pending;
    if (!run) return undefined;
    const startedAt = performance.now();
    startedRuns.push(run);
    if (interruption.aborted) run.interrupt();

    const showEvent = createProgressReporter(view, pendingRuns.length > 1 ? `${run.id} ` : "");
    let sawAttemptEnd = false;
    let mayHaveChangedFiles = false;
    for await (const event of run.events()) {
      sawAttemptEnd ||= endsAttempt(event);
      // An earlier attempt of a resumed run may have changed files, and its events are not repeated here.
      mayHaveChangedFiles ||= event.type === "workspace.changed" || event.type === "run.resumed";
      if (flags.json) await printJson(event);
      else showEvent(event);
      // The run holds the server's call open for a while before it suspends, and must not seem to hang.
      if (!ask && !flags.json && event.type === "approval.requested" && event.approval.schema) {
        view.add({ text: describeHeldQuestion(flags, event.approval), style: "yellow" });
      }
    }

    const result = await run.result();
    // Resuming a completed run records no event, but a script still reads the result from the last line.
    if (flags.json && !sawAttemptEnd) await printJson(await lastEvent(host, run.id));
    return { result, durationMs: performance.now() - startedAt, mayHaveChangedFiles };
  }

  for (const run of pendingRuns) {
    if (!(run instanceof Promise)) reportProblems(run.warnings);
  }
  const outcomes = await Promise.allSettled(pendingRuns.map(watchOnce));
  view.close();

  const codes: number[] = [];
  for (const outcome of outcomes) {
    if (outcome.status === "rejected") codes.push(await reportError(outcome.reason, flags.json === true));
    else if (outcome.value) codes.push(await reportOutcome(flags, outcome.value));
    else if (interruption.aborted) codes.push(exitCodes.stopped);

    if (outcome.status === "fulfilled" && outcome.value?.mayHaveChangedFiles && !flags.json) {
      await reportChangedFiles(host, flags, outcome.value.result.runId);
    }
  }
  return exitCodePriority.find((code) => codes.includes(code)) ?? exitCodes.done;
}

async function lastEvent(host: Host, runId: string): Promise<RunEvent | undefined> {
  let last: RunEvent | undefined;
  for await (const event of host.events(runId)) last = event;
  return last;
}
