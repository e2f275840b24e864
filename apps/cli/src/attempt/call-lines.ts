// Shows what the calls of a coding task did: an edit as a small diff, and a failing command as failing.
import { type EventOf, isJsonObject, type Json, type JsonObject, type RunEvent } from "@reins/core";
import { fileName } from "../describe-changes.ts";
import type { Line, Style } from "../output.ts";
import { formatCount, oneLine } from "../text.ts";

const maxLinesOfKind = 8;
const maxEdits = 4;
const maxFiles = 5;
const maxLineLength = 160;
const maxReasonLength = 800;

interface Call {
  tool?: string;
  input?: Json;
  /** The question of an approval has just shown its change. */
  wasPreviewed?: boolean;
}

/** A change is named by its file alone, since its lines follow. A command is shown as it would be typed. */
export function describeCall(tool: string, input: Json): string {
  const { path, command, cwd } = isJsonObject(input) ? input : {};
  if ((tool === "edit" || tool === "write") && typeof path === "string") return `${tool} ${oneLine(path)}`;
  if (tool !== "shell" || typeof command !== "string") return `${oneLine(tool)} ${oneLine(input)}`;
  const folder = typeof cwd === "string" ? ` in ${oneLine(cwd)}` : "";
  return `shell${folder} $ ${oneLine(command)}`;
}

/** Returns a function that gives the lines to show after each of one attempt's events. */
export function followCalls(): (event: RunEvent) => Line[] {
  /** The unfinished calls, by their paths. */
  const calls = new Map<string | undefined, Call>();
  const commands = new Set<string | undefined>();
  let lastNamed: string | undefined;

  /** The calls of one turn are all named before any ends, so a call is named again if another came between. */
  function under(path: string | undefined, tool: string, lines: Line[]): Line[] {
    if (lines.length === 0) return [];
    const input = calls.get(path)?.input;
    const heading = path === lastNamed || input === undefined ? [] : [{ text: describeCall(tool, input) }];
    lastNamed = path;
    return [...heading, ...lines.map((line) => ({ ...line, text: `  ${line.text}` }))];
  }

  return (event) => {
    const { path } = event;
    switch (event.type) {
      case "tool.proposed":
        lastNamed = path;
        calls.set(path, { input: event.input });
        return [];
      case "approval.requested":
        calls.set(path, { input: event.approval.input, wasPreviewed: true });
        return [];
      case "approval.resolved":
        // The call was proposed in an earlier attempt.
        if (!calls.has(path)) calls.set(path, { input: event.approval.input });
        return [];
      case "tool.started":
        if (event.tool === "shell") commands.add(path);
        calls.set(path, { ...calls.get(path), tool: event.tool });
        return [];
      case "network.decided":
        return under(path, calls.get(path)?.tool ?? "", [connectionLine(event)]);
      case "workspace.changed":
        return commands.delete(path) ? under(path, "shell", changedFileLines(event.files)) : [];
      case "tool.completed": {
        const lines = under(path, event.tool, outcomeLines(event, calls.get(path)));
        calls.delete(path);
        return lines;
      }
      default:
        return [];
    }
  };
}

function connectionLine({ host, decision, reason }: EventOf<"network.decided">): Line {
  if (decision === "allow") return { text: `→ ${oneLine(host)}`, style: "dim" };
  return { text: `✗ ${oneLine(reason, maxReasonLength)}`, style: "red" };
}

function outcomeLines(event: EventOf<"tool.completed">, { input, wasPreviewed }: Call = {}): Line[] {
  if (event.error || event.dryRun) return [];
  if (event.tool === "shell" && isJsonObject(event.output)) return failureLines(event.output);
  if (wasPreviewed || !isJsonObject(input)) return [];
  if (event.tool === "edit") return editLines(input);
  return event.tool === "write" ? firstLines(linesOf(input.content), "+", "green") : [];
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
