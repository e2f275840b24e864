// The prompt at the bottom of the terminal. It stays there while output is printed above it. Readline does the editing.
import { clearScreenDown, createInterface, cursorTo, type Key, moveCursor } from "node:readline";
import { PassThrough } from "node:stream";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Prompt } from "../attempt/ask.ts";
import { onOutput, styleLine } from "../output.ts";
import { createFoldedText, lineBreak } from "./folded-text.ts";
import { maxEntries } from "./history.ts";
import { readKeyboard } from "./keyboard.ts";

/** A question takes the keyboard only after a pause of this length, so that no key meant for a message answers it. */
const quietMs = 500;
const pollMs = 50;

export interface LineEditorOptions {
  /** Oldest first. */
  history: string[];
  /** What Tab completes at the start of a line. */
  completions: string[];
  /** Styled rows to keep above the prompt. */
  rows(): string[];
  onMessage(text: string): void;
  /** Ctrl-C on an empty line, or Escape. */
  onStop(key: "ctrl-c" | "escape"): void;
  /** Ctrl-D on an empty line. */
  onEnd(): void;
  /** The terminal has closed. */
  onHangUp(): void;
}

export interface LineEditor {
  question: Prompt;
  /** Draws the rows and the prompt again, soon. */
  refresh(): void;
  /** As `refresh`, for a timer. It leaves a question alone, since output scrolls some terminals back to the bottom. */
  animate(): void;
  close(): void;
}

interface Question {
  text: string;
  hasKeyboard: boolean;
  settle(answer?: string): void;
}

export function openLineEditor(options: LineEditorOptions): LineEditor {
  const { stderr } = process;
  const { fold, unfold } = createFoldedText();
  const editor = createInterface({
    // It is handed the keys one by one, after those that mean something else here have been taken out.
    input: new PassThrough(),
    output: stderr,
    terminal: true,
    history: options.history.map(fold).reverse(),
    historySize: maxEntries,
    removeHistoryDuplicates: true,
    escapeCodeTimeout: pollMs,
    completer: (line: string) => [line ? options.completions.filter((name) => name.startsWith(line)) : [], line],
  });
  let question: Question | undefined;
  let lastKeyAt = 0;
  let isDrawn = false;
  let isClosed = false;
  let isDrawDue = false;

  function promptText(): string {
    return styleLine({ text: question?.hasKeyboard ? question.text : "> ", style: "bold" });
  }

  function rowsAbove(): string[] {
    if (!question) return options.rows();
    if (question.hasKeyboard || editor.line === "") return [];
    return [styleLine({ text: "To answer, first send or clear what you are typing.", style: "yellow" })];
  }

  function erase(): void {
    if (!isDrawn) return;
    isDrawn = false;
    moveCursor(stderr, 0, -editor.getCursorPos().rows);
    cursorTo(stderr, 0);
    clearScreenDown(stderr);
  }

  function draw(rows = rowsAbove()): void {
    if (isClosed) return;
    stderr.cork();
    // Readline first moves up over the rows that it last drew, and must not take printed lines for those.
    if (!isDrawn) stderr.write("\n".repeat(editor.getCursorPos().rows));
    editor.setPrompt([...rows, promptText()].join("\n"));
    editor.prompt(true);
    stderr.uncork();
    isDrawn = true;
  }

  function refresh(): void {
    if (isDrawDue) return;
    isDrawDue = true;
    setImmediate(() => {
      isDrawDue = false;
      draw();
    });
  }

  function clearLine(): void {
    editor.write(null, { ctrl: true, name: "e" });
    editor.write(null, { ctrl: true, name: "u" });
  }

  function submit(): void {
    // Only the line itself stays on the screen.
    draw([]);
    editor.write(null, { name: "return" });
    editor.setPrompt("");
    isDrawn = false;
  }

  function onEnter(key: Key): void {
    const followsBackslash = editor.line[editor.cursor - 1] === "\\";
    if (followsBackslash && !key.meta) editor.write(null, { name: "backspace" });
    if (followsBackslash || key.meta) editor.write(lineBreak);
    else if (editor.line.trim() !== "" || question?.hasKeyboard) submit();
  }

  function onKey(text: string | undefined, key: Key): void {
    lastKeyAt = performance.now();
    if (!isDrawn) draw();
    const isEmpty = editor.line === "";
    if (key.name === "return" || key.name === "enter") onEnter(key);
    else if (key.name === "escape") options.onStop("escape");
    else if (key.ctrl && key.name === "c" && isEmpty) options.onStop("ctrl-c");
    else if (key.ctrl && key.name === "c") clearLine();
    else if (key.ctrl && key.name === "d" && isEmpty) options.onEnd();
    else editor.write(text ?? null, key);
    refresh();
  }

  function onPaste(text: string): void {
    lastKeyAt = performance.now();
    if (!isDrawn) draw();
    editor.write(fold(text));
  }

  function onReturn(): void {
    isDrawn = false;
    refresh();
  }

  async function takeKeyboard(asked: Question): Promise<void> {
    lastKeyAt = performance.now();
    while (question === asked && (editor.line !== "" || performance.now() - lastKeyAt < quietMs)) {
      await sleep(pollMs);
      // Timers come before input, so keys that were pressed while the process was busy have not been read yet.
      await nextTurn();
    }
    asked.hasKeyboard = true;
    refresh();
  }

  function ask(text: string, signal: AbortSignal): Promise<string | undefined> {
    if (signal.aborted || isClosed) return Promise.resolve(undefined);
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const asked: Question = { text, hasKeyboard: false, settle };

    function settle(answer?: string): void {
      signal.removeEventListener("abort", withdraw);
      question = undefined;
      refresh();
      resolve(answer);
    }

    function withdraw(): void {
      // Half an answer must not become the start of a message.
      if (asked.hasKeyboard && !isClosed) {
        draw();
        clearLine();
      }
      settle();
    }

    question = asked;
    signal.addEventListener("abort", withdraw);
    void takeKeyboard(asked);
    refresh();
    return promise;
  }

  editor.on("history", (history) => {
    if (question?.hasKeyboard) history.shift();
  });
  editor.on("line", (line) => {
    // The listeners may print, which has to wait until readline has finished with the line.
    const answered = question?.hasKeyboard ? question : undefined;
    if (answered) answered.settle(unfold(line).trim());
    else queueMicrotask(() => options.onMessage(unfold(line)));
  });
  onOutput(() => {
    erase();
    refresh();
  });
  const releaseKeyboard = readKeyboard(editor, { onKey, onPaste, onReturn, onEnd: options.onHangUp });
  refresh();

  return {
    question: ask,
    refresh,
    animate() {
      if (!question?.hasKeyboard) refresh();
    },
    close() {
      if (isClosed) return;
      erase();
      isClosed = true;
      question?.settle();
      editor.close();
      releaseKeyboard();
    },
  };
}
