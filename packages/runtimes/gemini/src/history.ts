import { randomUUID } from "node:crypto";
import { isJsonObject, type Json } from "@reins/core";
import { type Content, type Entry, type Turn, textIn } from "@reins/harness-kit";

const maxPromptLength = 1_000_000;

/**
 * Decides what is sent on standard input. The harness expands `/name` and `@file` there, takes only text, and cuts it
 * at 8 MB. It does none of that to history, so such a prompt goes into the history, and a fixed line takes its place.
 */
export function splitInput(history: Turn[], prompt: Content[]): { turns: Turn[]; input: string } {
  const input = textIn(prompt);
  const isPlain =
    prompt.every(({ type }) => type === "text") && !/^\s*\/|@/.test(input) && input.length < maxPromptLength;
  if (isPlain) return { turns: history, input };
  return { turns: [...history, { role: "user", entries: prompt }], input: "Respond to the message above." };
}

/** A file for `--session-file`. */
export function sessionFile(turns: Turn[]): string {
  const timestamp = new Date().toISOString();
  const header = { sessionId: randomUUID(), projectHash: "reins", startTime: timestamp, lastUpdated: timestamp };
  const messages = turns.map(({ role, entries }, index) => ({
    id: `earlier-${index}`,
    timestamp,
    type: role === "user" ? role : "gemini",
    content: entries.flatMap(partsOf),
  }));
  return [header, ...messages].map((line) => `${JSON.stringify(line)}\n`).join("");
}

function partsOf(entry: Entry): Json[] {
  switch (entry.type) {
    case "text":
      // A message that starts like a command is dropped from history, unless a zero-width space comes first.
      return [{ text: /^\s*([/?]|<(session|hook)_context>)/.test(entry.text) ? `\u200b${entry.text}` : entry.text }];
    case "image":
      return [{ inlineData: { mimeType: entry.mimeType, data: entry.data } }];
    case "call":
      return [
        { functionCall: { id: entry.id, name: nameOf(entry), args: isJsonObject(entry.input) ? entry.input : {} } },
      ];
    case "result": {
      const response = { [entry.isError ? "error" : "output"]: textIn(entry.content) };
      const images = entry.content.filter(({ type }) => type === "image").flatMap(partsOf);
      return [{ functionResponse: { id: entry.id, name: nameOf(entry), response } }, ...images];
    }
  }
}

/** The name that the harness gives an MCP tool when it shows it to the model. */
function nameOf({ name }: { name: string }): string {
  const full = `mcp_reins_${name}`;
  return full.length > 63 ? `${full.slice(0, 30)}...${full.slice(-30)}` : full;
}
