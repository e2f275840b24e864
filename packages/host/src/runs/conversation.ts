import { ReinsError, type RunEvent, type Store, type StoredRun } from "@reins/core";
import { type Definition, storedEvents, transcriptOf } from "@reins/engine";

/** The conversation of a completed run's last task, for another run to continue. */
export async function conversationOf(
  store: Store,
  run: StoredRun,
): Promise<Pick<Definition, "history" | "earlierPlace">> {
  let task: Extract<RunEvent, { type: "task.started" }> | undefined;
  let events: RunEvent[] = [];
  for await (const event of storedEvents(store, run.id, { position: 0 })) {
    if (event.childId !== undefined) continue;
    if (event.type === "task.started") {
      task = event;
      events = [];
    } else if (event.stepId === task?.stepId && !isContextSummary(event)) {
      events.push(event);
    }
  }
  if (task && run.state.status === "completed") {
    return { history: [...task.messages, ...transcriptOf(events)], earlierPlace: task.place };
  }

  const why = task ? `is ${run.state.status}` : "has no conversation";
  throw new ReinsError("INVALID_INPUT", `Run ${run.id} ${why}, so it cannot be continued.`, {
    hint: howToFinish(run) ?? "Ask without --continue, which starts a new conversation.",
  });
}

/** A turn's own model call has a path that ends in `turn[N]`. A call below that summarizes, to shorten the context. */
function isContextSummary(event: RunEvent): boolean {
  return event.type === "model.completed" && !event.path?.endsWith("]");
}

function howToFinish({ id, state: { status } }: StoredRun): string | undefined {
  if (status === "cancelled" || status === "completed") return undefined;
  if (status === "failed") return `Finish it first, as \`reins show ${id}\` advises, or ask without --continue.`;
  if (status === "suspended") return `Finish it first: \`reins show ${id}\` says what it waits for.`;
  return `Finish it first with \`reins resume ${id}\`, unless it is still at work.`;
}
