// The facts of the place: what a task with file or shell tools is told of its workspace.
import type { Message } from "@reins/core";
import type { Toolset } from "../call/toolset.ts";
import type { Frame } from "../context/frame.ts";
import { unlessAborted } from "../context/timing.ts";
import { keys } from "../journal/keys.ts";
import type { PlaceFacts } from "../journal/record.ts";
import { withoutLabelledNames } from "./labels.ts";

const workspaceTools = ["read", "glob", "grep", "edit", "write", "shell"];

/** The facts for a task that is starting. A replay gets the recorded ones, and so none for a run that had none. */
export async function placeOfTask(frame: Frame, toolset: Toolset): Promise<PlaceFacts | undefined> {
  const { run, scope, workspace } = frame;
  if (run.oracle) {
    const recorded = scope.recorded(keys.task);
    return recorded?.type === "task.started" ? recorded.place : undefined;
  }

  const builtIns = toolset.visible.filter(({ source }) => source === "builtin").map(({ id }) => id);
  if (!workspace.describe || !builtIns.some((id) => workspaceTools.includes(id))) return undefined;
  const request = { tools: builtIns, principal: run.definition.principal, permissions: frame.permissions };
  const now = withoutLabelledNames(frame, await unlessAborted(frame.signal, workspace.describe(request)));

  // A follow-up repeats what the conversation was first told, since other instructions would void the provider's cache.
  const earlier = frame.depth === 0 ? run.definition.earlierPlace : undefined;
  if (!earlier) return now;
  const lastTold = earlier.update ?? earlier.start;
  const update = now.start === earlier.start && now.start === lastTold ? undefined : now.start;
  return { surroundings: now.surroundings, start: earlier.start, changes: earlier.changes, update };
}

export function placeInstructions({ surroundings, start, changes }: PlaceFacts): string {
  return `${surroundings}\n\nWhen this conversation began:\n${start}\n${changes}`.trimEnd();
}

/** Adds what has changed since the conversation began to its newest message, where it leaves the cache alone. */
export function withPlaceUpdate(messages: Message[], place: PlaceFacts | undefined): Message[] {
  const last = messages.at(-1);
  if (place?.update === undefined || last?.role !== "user") return messages;
  const note = { type: "text" as const, text: `\n\nThe workspace as it is now:\n${place.update}` };
  return messages.with(-1, { ...last, content: [...last.content, note] });
}
