// Shows one turn of a conversation: the reply as it arrives, and the calls between its parts.

import { stripVTControlCharacters } from "node:util";
import { type RunEvent, textOf } from "@reins/core";
import { describeCall, followCalls } from "../attempt/call-lines.ts";
import { modelLabel } from "../attempt/progress.ts";
import { progressLine } from "../attempt/progress-line.ts";
import { stepPathOf } from "../describe-event.ts";
import { printStderr, printStyled, styleLine } from "../output.ts";
import { spinnerAt } from "../terminal.ts";
import { formatDuration, oneLine } from "../text.ts";
import { createMarkdownStream } from "./markdown.ts";

export const frameMs = 100;

export interface TurnView {
  show(event: RunEvent): void;
  /** What changes from moment to moment: the line that is arriving, and the time. */
  rows(): string[];
  end(): void;
}

export interface TurnViewOptions {
  /** False if the reply is printed elsewhere. */
  showsReply: boolean;
  /** The models and notices that the conversation has shown. Each turn would repeat them. */
  shown: Set<string>;
  /** Who answers at this terminal. */
  user?: string;
}

function columns(): number {
  return Math.max(20, (process.stderr.columns || 80) - 1);
}

export function printMarkdown(text: string): void {
  const markdown = createMarkdownStream(columns);
  for (const row of [...markdown.write(text), ...markdown.end()]) printStyled(row);
}

export function createTurnView({ showsReply, shown, user }: TurnViewOptions): TurnView {
  const markdown = createMarkdownStream(columns);
  const linesAfter = followCalls();
  const startedAt = performance.now();
  let hasStreamed = false;

  function isNew(text: string): boolean {
    const wasShown = shown.has(text);
    shown.add(text);
    return !wasShown;
  }

  function write(text: string): void {
    if (showsReply) for (const row of markdown.write(text)) printStyled(row);
  }

  function end(): void {
    for (const row of markdown.end()) printStyled(row);
  }

  function showReply(event: RunEvent): void {
    if (event.type === "model.started") hasStreamed = false;
    if (event.type === "text.delta") {
      hasStreamed = true;
      write(event.text);
    }
    // A model call below a turn's own summarizes the context, and is no reply.
    if (event.type === "model.completed" && event.path?.endsWith("]")) {
      if (!hasStreamed) write(textOf(event.message));
      end();
    }
  }

  function showProgress(event: RunEvent): void {
    if (isLeftOut(event) || (event.type === "notice" && event.level === "info" && !isNew(event.message))) return;
    const delegate = event.childId === undefined ? "" : stepPathOf(event);
    const margin = delegate ? `  ${delegate}: ` : "";
    const line =
      event.type === "tool.proposed"
        ? { text: `${margin}● ${describeCall(event.tool, event.input)}` }
        : progressLine(event, delegate, "");
    const details = linesAfter(event).map(({ text, style }) => ({ text: `${margin}  ${text}`, style }));
    const lines = line && !isAsked(event, user) ? [line, ...details] : details;

    if (lines.length > 0) end();
    for (const { text, style } of lines) printStderr(text, style);
  }

  return {
    show(event) {
      if (event.type === "model.started" && isNew(event.model)) {
        printStderr(`Model: ${modelLabel(oneLine(event.model))}`, "dim");
      }
      if (event.childId === undefined) showReply(event);
      showProgress(event);
    },
    rows() {
      const ms = performance.now() - startedAt;

      const status = `${spinnerAt(ms, frameMs)} ${formatDuration(ms)}. Type to steer, Ctrl-C to stop.`;
      return [...lastThatFit(markdown.pending()), styleLine({ text: status, style: "dim" })];
    },
    end,
  };
}

/** In a conversation, the run and its one step go without saying. */
function isLeftOut({ type, childId }: RunEvent): boolean {
  return childId === undefined && /^(run\.|step\.(?!retrying)|task\.started)/.test(type);
}

/** The question and its answer are on the screen already. */
function isAsked(event: RunEvent, user: string | undefined): boolean {
  if (event.type === "approval.resolved") return event.by === user;
  return event.type === "authority.decided" && event.decision === "ask";
}

/** Rows that have scrolled off the screen cannot be erased. */
function lastThatFit(rows: string[]): string[] {
  const room = Math.max(1, Math.floor((process.stderr.rows || 24) / 2));
  return rows.slice(-room).map((row) => {
    const plain = stripVTControlCharacters(row);
    return plain.length > columns() ? `…${plain.slice(1 - columns()).toWellFormed()}` : row;
  });
}
