// The records with which an attempt begins.
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { AttemptParts } from "./parts.ts";

export function noteBeginning({ definition, root }: AttemptParts, attempt: number): void {
  const { name, fork } = definition;
  const forkedFrom = fork && { runId: fork.runId, stepId: fork.stepId };
  root.note(
    attempt === 1
      ? { type: "run.started", attempt, name, forkedFrom, continues: definition.continues?.runId }
      : { type: "run.resumed", attempt },
  );
}

export function noteSettings({ definition, services, options, journal, root }: AttemptParts, attempt: number): void {
  const { limits } = services;
  // A replay has to meet the same limits, and judge paths against the same folders.
  const settings = { limits, place: services.workspace.place ?? null, ...(services.labels && { labels: true }) };
  root.child(keys.settings(digestOf(settings))).mark({ type: "value", value: settings });
  const budget = attempt === 1 ? { ...definition.budget, ...options.budget } : options.budget;
  if (budget && Object.keys(budget).length > 0) root.note({ type: "budget", budget });
  const { move } = options;
  if (move) root.child(keys.moves).child(`[${move.position}]`).mark({ type: "value", value: move.request });
  if (attempt > 1) journal.setState({ status: "running" });
}
