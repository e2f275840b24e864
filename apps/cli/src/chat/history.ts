// Keeps what was typed at the prompt, one file for each project. It is outside the project, so that no line can arrive
// with a clone and be sent by the up arrow.

import { createHash, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "@reins/core";
import { chatHistoryFolder } from "@reins/host";
import { printWarning } from "../output.ts";

export const maxEntries = 500;
const maxEntryLength = 20_000;

export interface History {
  /** What earlier chats saved, oldest first. */
  entries: string[];
  save(text: string): void;
}

/** A history that cannot be read or written costs one warning, and never the conversation. */
export function openHistory(projectFolder: string): History {
  const name = createHash("sha256").update(projectFolder).digest("hex").slice(0, 32);
  const file = join(chatHistoryFolder(), `${name}.jsonl`);
  let isUsable = true;

  function attempt<Result>(work: () => Result): Result | undefined {
    try {
      return isUsable ? work() : undefined;
    } catch (error) {
      isUsable = false;
      printWarning(`What you type is not kept for the next chat. ${messageOf(error)}`);
      return undefined;
    }
  }

  return {
    entries: attempt(() => load(file)) ?? [],
    save(text) {
      // As in a shell, a leading space keeps a line out of the history.
      if (text.startsWith(" ") || text.length > maxEntryLength) return;
      // Appending lets several chats share the file.
      attempt(() => appendFileSync(file, lineOf(text), { mode: 0o600 }));
    },
  };
}

function load(file: string): string[] {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendFileSync(file, "", { mode: 0o600 });
  const all = readFileSync(file, "utf8").split("\n").flatMap(parseLine);
  const kept = all.slice(-maxEntries);
  if (all.length > 2 * maxEntries) {
    const draft = `${file}.${randomUUID()}.draft`;
    writeFileSync(draft, kept.map(lineOf).join(""), { mode: 0o600 });
    renameSync(draft, file);
  }
  return kept;
}

function lineOf(text: string): string {
  return `${JSON.stringify(text)}\n`;
}

function parseLine(line: string): string[] {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === "string" ? [value] : [];
  } catch {
    // A crash may have cut the line short.
    return [];
  }
}
