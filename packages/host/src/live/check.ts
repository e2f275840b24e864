// `reins doctor --live`: proves that each model and harness can call a tool and use its result.
import { randomInt } from "node:crypto";
import { type Action, type ManifestInput, ReinsError, type RunEvent } from "@reins/core";
import { startRun } from "@reins/engine";
import type { Diagnosis } from "../api/diagnostics.ts";
import type { RunResult } from "../api/run.ts";
import { prepareManifest } from "../definitions/prepare.ts";
import { problemOf } from "../problem.ts";
import { resultOf } from "../runs/views.ts";
import type { Parts } from "../setup/parts.ts";
import { openScratchHost } from "./scratch-host.ts";
import { liveTargets, type Target } from "./targets.ts";

const toolName = "find_shelf";
const manifest: ManifestInput = {
  schemaVersion: "1.0",
  steps: [
    {
      id: "check",
      type: "prompt",
      tools: [toolName],
      prompt: 'Use your tool to find the shelf of the book "Emma". Then answer with the number of that shelf alone.',
    },
  ],
};
const useAnotherModel = "Use a model that can call tools. A local server may need tool calling switched on.";

type Verdict = Pick<Diagnosis, "status" | "detail" | "fix">;

/** Makes one small run on each model and harness, concurrently. */
export async function checkLive(parts: Parts, timeoutMs: number): Promise<Diagnosis[]> {
  const targets = await liveTargets(parts);
  if (targets.length > 0) return Promise.all(targets.map((target) => checkTarget(parts, target, timeoutMs)));

  const fix = "Set a provider's key, name a model under `models`, or install a harness and log in.";
  return [
    { name: "live", status: "failed", detail: "There is no model or harness to try.", fix, live: { durationMs: 0 } },
  ];
}

async function checkTarget({ settings, closing }: Parts, target: Target, timeoutMs: number): Promise<Diagnosis> {
  const startedAt = performance.now();
  const elapsed = (): number => Math.round(performance.now() - startedAt);
  const stop = AbortSignal.any([closing, AbortSignal.timeout(timeoutMs)]);
  // Only a model that was sent the tool's result can know this.
  const shelf = String(randomInt(100, 1000));
  const parts = await openScratchHost(settings, shelfFinder(shelf));

  try {
    const { result, events } = await runUntil(stop, parts, target);
    const verdict =
      stop.aborted && result.status === "suspended" ? timedOut(events, timeoutMs) : judge(result, events, shelf);
    return { name: target.name, ...verdict, live: { durationMs: elapsed(), usage: result.usage } };
  } catch (error) {
    const problems = ReinsError.is(error) ? error.problems : [];
    const { message, hint } = problems.find(({ severity }) => severity === "error") ?? problemOf(error, "error");
    const verdict: Verdict = target.mayBePriceOnly
      ? { status: "warning", detail: `Not tried, so it serves only as a harness's price. ${message}`, fix: hint }
      : failed(message, hint);
    return { name: target.name, ...verdict, live: { durationMs: elapsed() } };
  } finally {
    await parts.close();
  }
}

function shelfFinder(shelf: string): Action {
  return {
    name: toolName,
    description: "Gives the number of the shelf that a book is on.",
    kind: "read",
    input: { type: "object", properties: { title: { type: "string" } }, required: ["title"] },
    run: () => ({ shelf }),
  };
}

/** Runs the test manifest on a target, and interrupts the run when `stop` aborts. */
async function runUntil(
  stop: AbortSignal,
  parts: Parts,
  { runtime, model }: Target,
): Promise<{ result: RunResult; events: RunEvent[] }> {
  const { id, definition } = await prepareManifest(parts, manifest, { runtime, model });
  const attempt = await startRun(parts.services, id, definition, {});

  const interrupt = (): void => attempt.interrupt();
  if (stop.aborted) interrupt();
  stop.addEventListener("abort", interrupt, { once: true });

  const events: RunEvent[] = [];
  for await (const event of attempt.events()) events.push(event);
  stop.removeEventListener("abort", interrupt);
  return { result: await resultOf(parts.services.store, await attempt.ending), events };
}

function judge(result: RunResult, events: RunEvent[], shelf: string): Verdict {
  if (result.status === "failed") {
    const { code, message, hint } = result.error;
    if (code === "TURN_LIMIT") return failed("It kept calling the tool, and gave no answer.", useAnotherModel);
    return failed(`${code}: ${message}`, hint);
  }
  if (result.status === "suspended" && result.until) {
    return failed(`RATE_LIMITED: It takes no more requests until ${result.until}.`, "Try again after that.");
  }
  if (result.status !== "completed") return failed("The run stopped before it had an answer.");
  if (!hasCalledTool(events)) return failed("It answered without calling the tool.", useAnotherModel);
  if (!String(result.output).includes(shelf)) {
    return failed("It called the tool, but its answer did not have the result.", useAnotherModel);
  }

  const model = events.findLast((event) => event.type === "model.completed")?.model;
  const warnings = events.flatMap((event) =>
    event.type === "notice" && event.level === "warning" ? event.message : [],
  );
  return {
    status: warnings.length > 0 ? "warning" : "ok",
    detail: [`${model} called a tool and used its result.`, ...warnings].join(" "),
  };
}

function timedOut(events: RunEvent[], timeoutMs: number): Verdict {
  const progress = hasCalledTool(events) ? " It had called the tool." : "";
  const lastError = events.findLast((event) => event.type === "model.retrying")?.error;
  const cause = lastError ? ` ${lastError.message}` : "";
  return failed(
    `It did not finish within ${timeoutMs / 1000} s.${progress}${cause}`,
    lastError?.hint ?? "Check that the service is up and can be reached. If it is only slow, raise --timeout.",
  );
}

function hasCalledTool(events: RunEvent[]): boolean {
  return events.some((event) => event.type === "tool.completed" && !event.error);
}

function failed(detail: string, fix?: string): Verdict {
  return { status: "failed", detail, fix };
}
