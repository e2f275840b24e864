import { type Budget, endsAttempt, type RunEvent } from "@reins/core";
import type { AttemptOptions, Host, Run, RunResult } from "@reins/host";
import { exitCodes, reportError, reportProblems } from "../errors.ts";
import { dollars, milliseconds, person, wholeNumber } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import { printJson } from "../output.ts";
import type { Flags, Invocation } from "../table.ts";
import { askInPlace } from "./ask.ts";
import { reportOutcome } from "./outcome.ts";
import { progress } from "./progress.ts";
import { liveView, plainView } from "./view.ts";

const gravestFirst = [exitCodes.stopped, exitCodes.failed, exitCodes.badInput, exitCodes.suspended];

/** An attempt that may start later, or turn out not to be needed. */
type Coming = Run | Promise<Run | undefined>;

/** Starts attempts at some runs, shows them until they end, and gives the exit code. */
export async function attend(
  invocation: Invocation,
  start: (host: Host, options: AttemptOptions, interruption: AbortSignal) => Promise<Coming[]>,
): Promise<number> {
  const { flags } = invocation;
  const budget = budgetOf(flags);
  const host = await invocation.host();
  const interruption = catchInterruption();
  const isLive = process.stderr.isTTY && process.env.TERM !== "dumb" && !flags.json;
  const view = isLive ? liveView() : plainView();
  const ask = process.stdin.isTTY && process.stderr.isTTY ? askInPlace(view, person(flags)) : undefined;
  const coming = await start(host, { budget, ask }, interruption);
  const runs: Run[] = [];

  function interrupt(): void {
    view.add({ text: "Stopping. Ctrl-C again exits at once.", style: "yellow" });
    for (const run of runs) run.interrupt();
  }
  if (interruption.aborted) interrupt();
  interruption.addEventListener("abort", interrupt);

  async function watch(next: Coming): Promise<{ result: RunResult; ms: number } | undefined> {
    const run = await next;
    if (!run) return undefined;
    const startedAt = performance.now();
    runs.push(run);
    if (interruption.aborted) run.interrupt();
    const show = progress(view, coming.length > 1 ? `${run.id} ` : "");
    let ended = false;
    for await (const event of run.events()) {
      ended ||= endsAttempt(event);
      if (flags.json) await printJson(event);
      else show(event);
    }
    const result = await run.result();
    if (flags.json && !ended) await printJson(await lastEvent(host, run.id));
    return { result, ms: performance.now() - startedAt };
  }

  for (const run of coming) if (!(run instanceof Promise)) reportProblems(run.warnings);
  const endings = await Promise.allSettled(coming.map(watch));
  view.close();
  const codes: number[] = [];
  for (const ending of endings) {
    if (ending.status === "rejected") codes.push(await reportError(ending.reason, flags.json === true));
    else if (ending.value) codes.push(await reportOutcome(flags, ending.value));
    else if (interruption.aborted) codes.push(exitCodes.stopped);
  }
  return gravestFirst.find((code) => codes.includes(code)) ?? exitCodes.done;
}

export function budgetOf(flags: Flags): Budget | undefined {
  const given = Object.entries({
    maxTotalTokens: wholeNumber(flags, "max-total-tokens"),
    maxCostUsd: dollars(flags, "max-cost-usd"),
    maxDurationMs: milliseconds(flags, "max-duration"),
  } satisfies Budget).filter(([, limit]) => limit !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** Resuming a completed run records nothing, but a script still looks to the last line for the result. */
async function lastEvent(host: Host, runId: string): Promise<RunEvent | undefined> {
  let last: RunEvent | undefined;
  for await (const event of host.events(runId)) last = event;
  return last;
}
