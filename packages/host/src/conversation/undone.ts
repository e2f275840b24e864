// Tells a conversation's model of changes that a person has taken back. It would otherwise take them to be there.
// The note waits in the inbox of the conversation's newest run, so that whatever continues that run finds it.
import { messageOf, type Store, type StoredRun } from "@reins/core";
import { type Definition, readDefinition, type Secrets } from "@reins/engine";
import type { UndoResult } from "../api/changes.ts";
import { newestFrom } from "./thread.ts";

const maxPathsTold = 50;

interface Note {
  paths: string[];
  redo?: boolean;
}

const noteKey = (number: number): string => `undone:${number}`;

/** The files have been changed by now, so a failure here is only a warning. */
export async function noteUndo(store: Store, run: StoredRun, result: UndoResult, redo?: boolean): Promise<UndoResult> {
  const paths = result.files.map(({ path }) => path);
  try {
    // A worktree keeps what is undone in the user's files.
    if (paths.length === 0 || (await readDefinition(store, run.id)).worktree) return result;
    const { id } = await newestFrom(store, run);
    const note = JSON.stringify({ paths, redo } satisfies Note);
    let number = 0;
    while (!(await store.post(id, noteKey(number), note))) number++;
    return result;
  } catch (error) {
    const message = `A run that continues this one will not be told of this. ${messageOf(error)}`;
    return { ...result, warnings: [...result.warnings, { severity: "warning", message }] };
  }
}

/** Adds what the earlier run's `inbox` says of undos and redos to the question of its follow-up. */
export function withUndoNotes(definition: Definition, inbox: Map<string, string>, secrets: Secrets): Definition {
  const undone = new Set<string>();
  const redone = new Set<string>();
  for (let number = 0; inbox.has(noteKey(number)); number++) {
    const { paths, redo }: Note = JSON.parse(inbox.get(noteKey(number)) ?? "");
    const [opposite, own] = redo ? [undone, redone] : [redone, undone];
    // An undo and its redo leave the file as the model knows it.
    for (const path of paths) if (!opposite.delete(path)) own.add(path);
  }

  const sentences = [];
  if (undone.size > 0) sentences.push(`I have undone your changes to ${listed(undone)}.`);
  if (redone.size > 0) sentences.push(`I have brought back your changes to ${listed(redone)}.`);
  if (sentences.length === 0) return definition;

  const { variables, command } = definition;
  const addition = `\n\n(${secrets.redact(sentences.join(" "))})`;
  const query = `${variables.query}${addition}`;
  return {
    ...definition,
    variables: { ...variables, query },
    command: command && { ...command, question: query, parts: [...command.parts, addition] },
  };
}

function listed(paths: Set<string>): string {
  const names = [...paths].slice(0, maxPathsTold).map((path) => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path));
  const more = paths.size > maxPathsTold ? ` and ${paths.size - maxPathsTold} more files` : "";
  return names.join(", ") + more;
}
