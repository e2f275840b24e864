// The work of an attempt: the frame that it starts in, and its passes through the run.
import type { Json } from "@reins/core";
import { createBudgetGuard } from "../context/budget.ts";
import type { Frame, RunContext } from "../context/frame.ts";
import { isSuspension } from "../context/halt.ts";
import { cancelKey } from "../context/inbox.ts";
import { createLimiter } from "../context/limiter.ts";
import { sharedPlan } from "../language/shared-plan.ts";
import { runManifest } from "../steps/manifest.ts";
import { earlierOf } from "../task/earlier.ts";
import { warnOfUnreadMessages } from "../task/steering.ts";
import { fileLogOf } from "./file-log.ts";
import { rootLabels } from "./labels.ts";
import type { AttemptParts, ResumeOptions } from "./parts.ts";
import { waitingForClient } from "./session.ts";

export async function rootFrame(parts: AttemptParts, signal: AbortSignal): Promise<Frame> {
  const { definition, services, options } = parts;
  const { store, clock, limits } = services;
  const { ledger } = parts.journal;
  const { execution } = definition;
  const { manifest, experts, planner } = sharedPlan(services.conditions, definition, execution?.mode === "sequential");
  const width = execution?.mode === "parallel" ? (execution.maxConcurrency ?? 4) : Infinity;
  const run: RunContext = {
    ...parts,
    earlier: definition.continues && (options.earlier ?? (await earlierOf(store, services.secrets, definition))),
    budget: createBudgetGuard(ledger, limits, clock),
    envelopes: await services.calls.envelopes(definition.principal),
    definition: { ...definition, manifest, experts },
    planner,
    slots: createLimiter(Math.min(width, limits.concurrency)),
    modelCalls: createLimiter(limits.concurrency),
    asking: createLimiter(1),
    skillQuestions: createLimiter(1),
  };
  return {
    run,
    scope: run.root,
    signal,
    workspace: await services.openWorkspace(fileLogOf(run)),
    manifest,
    connections: [manifest.connections ?? []],
    depth: 0,
    failuresBefore: ledger.lastFailure,
    earlierStepFailed: () => false,
    ...rootLabels(run),
  };
}

export async function doWork(frame: Frame, work: ResumeOptions["work"]): Promise<Json> {
  const { run, signal } = frame;
  const { definition, inbox, alarm } = run;
  if (definition.open && !work) throw waitingForClient();
  for (;;) {
    try {
      const { variables, labels } = definition;
      const output = await (work?.(frame) ?? (await runManifest(frame, variables, labels?.variables)).output);
      await warnOfUnreadMessages(run);
      return output;
    } catch (error) {
      if (!isSuspension(error) || signal.aborted) throw error;
      // An answer, a signal or a deadline that came while other work was finishing needs no new attempt.
      const awaited = [cancelKey, ...alarm.wake().keys];
      const posted = await run.services.store.inbox(run.id, awaited);
      if (awaited.some((key) => posted.has(key))) await inbox.refresh();
      if (!alarm.isRinging()) throw error;
      alarm.clear();
    }
  }
}
