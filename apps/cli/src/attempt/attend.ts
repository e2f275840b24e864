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

/** Starts attempts at some runs, shows them until they end, and gives the exit code. */
export async function attend(
  invocation: Invocation,
  start: (host: Host, options: AttemptOptions, interruption: AbortSignal) => Promise<Run[]>,
): Promise<number> {
  const { flags } = invocation;
  const budget = budgetOf(flags);
  const host = await invocation.host();
  const interruption = catchInterruption();
  const isLive = process.stderr.isTTY && process.env.TERM !== "dumb" && !flags.json;
  const view = isLive ? liveView() : plainView();
  const ask = process.stdin.isTTY && process.stderr.isTTY ? askInPlace(view, person(flags)) : undefined;
  const runs = await start(host, { budget, ask }, interruption);
  const startedAt = performance.now();

  function interrupt(): void {
    view.add({ text: "Stopping. Ctrl-C again exits at once.", style: "yellow" });
    for (const run of runs) run.interrupt();
  }
  if (interruption.aborted) interrupt();
  interruption.addEventListener("abort", interrupt);

  async function watch(run: Run): Promise<{ result: RunResult; ms: number }> {
    const show = progress(view, runs.length > 1 ? `${run.id} ` : "");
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

  for (const run of runs) reportProblems(run.warnings);
  const endings = await Promise.allSettled(runs.map(watch));
  view.close();
  const codes: number[] = [];
  for (const ending of endings) {
    const isKnown = ending.status === "fulfilled";
    codes.push(await (isKnown ? reportOutcome(flags, ending.value) : reportError(ending.reason, flags.json === true)));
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
