// Shows what the calls of a coding task did: an edit as a small diff, and a failing command as failing.
import { isJsonObject, type Json, type JsonObject, type RunEvent } from "@reins/core";
import { fileName } from "../describe-changes.ts";
import type { Line, Style } from "../output.ts";
import { formatCount } from "../text.ts";

const maxLinesOfKind = 8;
const maxEdits = 4;
const maxFiles = 5;
const maxLineLength = 160;

/** Returns a function that gives the lines to show under each of one attempt's events. */
export function createCallDescriber(): (event: RunEvent) => Line[] {
  /** The input of each unfinished call, by its path. It is dropped once an approval has shown the change. */
  const inputs = new Map<string | undefined, Json | undefined>();
  const askedHere = new Set<string>();
  const commands = new Set<string | undefined>();

  return (event) => {
    const { path } = event;
    switch (event.type) {
      case "tool.proposed":
        if (event.tool === "edit" || event.tool === "write") inputs.set(path, event.input);
        return [];
      case "approval.requested":
        askedHere.add(event.approval.id);
        inputs.delete(path);
        return [];
      case "approval.resolved":
        // The call was proposed in an earlier attempt.
        if (!askedHere.delete(event.approval.id)) inputs.set(path, event.approval.input);
        return [];
      case "tool.started":
        if (event.tool === "shell") commands.add(path);
        return [];
      case "workspace.changed":
        return commands.has(path) ? changedFileLines(event.files) : [];
      case "tool.completed": {
        const input = inputs.get(path);
        inputs.delete(path);
        if (event.error || event.dryRun) return [];
        if (event.tool === "shell" && isJsonObject(event.output)) return failureLines(event.output);
        if (event.tool === "edit" && isJsonObject(input)) return editLines(input);
        if (event.tool === "write" && isJsonObject(input)) return firstLines(linesOf(input.content), "+", "green");
        return [];
      }
      default:
        return [];
    }
  };
}

function linesOf(text: Json | undefined): string[] {
  return typeof text === "string" && text !== "" ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
}

function shorten(line: string): string {
  return line.length > maxLineLength ? `${line.slice(0, maxLineLength).toWellFormed()}…` : line;
}

function countOfRest(total: number, shown: number, noun: string): Line[] {
  return total > shown ? [{ text: `… and ${formatCount(total - shown, `more ${noun}`)}`, style: "dim" }] : [];
}

function firstLines(lines: string[], sign: string, style: Style): Line[] {
  const shown = lines.slice(0, maxLinesOfKind).map((line) => ({ text: sign + shorten(line), style }));
  return [...shown, ...countOfRest(lines.length, maxLinesOfKind, "line")];
}

function editLines(input: JsonObject): Line[] {
  const edits = Array.isArray(input.edits) ? input.edits.filter(isJsonObject) : [input];
  return [...edits.slice(0, maxEdits).flatMap(replacementLines), ...countOfRest(edits.length, maxEdits, "edit")];
}

/** Leaves out the lines at either end that are there only to find the place. */
function replacementLines(edit: JsonObject): Line[] {
  const before = linesOf(edit.old);
  const after = linesOf(edit.new);
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const removed = before.slice(head, before.length - tail);
  const added = after.slice(head, after.length - tail);
  return [...firstLines(removed, "-", "red"), ...firstLines(added, "+", "green")];
}

/** The exit code, and the end of each stream, which is where most programs say what went wrong. */
function failureLines({ exitCode, stopped, stdout, stderr }: JsonObject): Line[] {
  if (typeof exitCode !== "number" || (exitCode === 0 && !stopped)) return [];
  const lastLines = (stream: Json | undefined): string[] =>
    linesOf(stream)
      .filter((line) => line.trim() !== "")
      .slice(-maxLinesOfKind / 2);
  const output = [...lastLines(stdout), ...lastLines(stderr)];
  const cause = typeof stopped === "string" ? ` (${stopped})` : "";
  return [
    { text: `✗ failed with exit code ${exitCode}${cause}`, style: "red" },
    ...output.map((line): Line => ({ text: `│ ${shorten(line)}`, style: "dim" })),
  ];
}

function changedFileLines(files: { path: string; change: string }[]): Line[] {
  const shown = files.slice(0, maxFiles).map(({ path, change }) => ({ text: `${change} ${fileName(path)}` }));
  return [...shown, ...countOfRest(files.length, maxFiles, "file")];
}
