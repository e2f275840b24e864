// Describes a call in the protocol's terms: its kind, its title, and what it changed or gave.
import type { ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import { type EventOf, errorText, isJsonObject, type Json } from "@reins/core";
import { fenced } from "./content.ts";

const maxResultLength = 20_000;

/** A client that is told no kind guesses one from the title, and may approve a "read" unasked. */
const builtIns = new Map<string, { kind: ToolKind; subject: string }>([
  ["read", { kind: "read", subject: "path" }],
  ["write", { kind: "edit", subject: "path" }],
  ["edit", { kind: "edit", subject: "path" }],
  ["glob", { kind: "search", subject: "pattern" }],
  ["grep", { kind: "search", subject: "pattern" }],
  ["shell", { kind: "execute", subject: "command" }],
  ["web_fetch", { kind: "fetch", subject: "url" }],
  ["web_search", { kind: "fetch", subject: "query" }],
]);

export function describeCall(tool: string, input: Json | undefined): { title: string; kind: ToolKind } {
  const builtIn = builtIns.get(tool);
  const subject = builtIn && isJsonObject(input) ? input[builtIn.subject] : undefined;
  const kind = builtIn?.kind ?? "other";
  if (typeof subject !== "string") return { title: tool, kind };
  return { title: tool === "shell" ? subject : `${tool} ${subject}`, kind };
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

/** One diff for each hunk of a patch of one file. None if the patch is anything else. */
export function diffsOfPatch(patch: string, path: string): ToolCallContent[] {
  const [header = "", ...hunks] = patch.replace(/\n$/, "").split(/(?<=^|\n)@@ -[\d,]+ \+[\d,]+ @@[^\n]*\n/);
  const isNew = header.split("\n").includes("--- /dev/null");
  const bodies = hunks.map((hunk) => hunk.replace(/\n$/, "").split("\n"));
  if (bodies.some((lines) => lines.some((line) => !/^[-+ \\]/.test(line)))) return [];
  return bodies.map((lines) => ({
    type: "diff",
    path,
    oldText: isNew ? null : sideOf(lines, "-"),
    newText: sideOf(lines, "+"),
  }));
}

function sideOf(lines: string[], sign: "-" | "+"): string {
  const texts = lines.map((line, index) => {
    if (line[0] !== sign && line[0] !== " ") return "";
    // The next line would be "\ No newline at end of file".
    return line.slice(1) + (lines[index + 1]?.startsWith("\\") ? "" : "\n");
  });
  return texts.join("");
}

/** The diffs that a finished call's own arguments give. None for a write over a file, whose old text they lack. */
export function diffsOfCall({ tool, output }: EventOf<"tool.completed">, input: Json, path: string): ToolCallContent[] {
  if (!isJsonObject(input)) return [];
  if (tool === "write") {
    const isNew = isJsonObject(output) && !output.sha256Before;
    return isNew ? [{ type: "diff", path, oldText: null, newText: String(input.content) }] : [];
  }
  const edits = Array.isArray(input.edits) ? input.edits.filter(isJsonObject) : [input];
  return edits.map((edit) => ({ type: "diff", path, oldText: String(edit.old), newText: String(edit.new) }));
}

export function hasFailed({ tool, error, output }: EventOf<"tool.completed">): boolean {
  return error !== undefined || (tool === "shell" && isJsonObject(output) && output.exitCode !== 0);
}

/** What the model was shown. */
export function resultContent({ error, shown, output }: EventOf<"tool.completed">): ToolCallContent {
  const value = error ? errorText(error) : (shown ?? output ?? "");
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  const start = text.slice(0, maxResultLength).toWellFormed();
  return textContent(fenced(start) + (text.length > maxResultLength ? "\nThe rest is in `reins trace`." : ""));
}
