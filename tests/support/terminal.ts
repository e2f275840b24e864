// Runs `reins` in a real pseudo-terminal, and reads its screen through xterm.js, as a person would see it.
import { spawnSync } from "node:child_process";
import xterm from "@xterm/headless";
import { onTestFinished, vi } from "vitest";
import { command, type Options, start } from "./cli.ts";
import { needs } from "./services.ts";

export const hasTerminal = needs("python3", spawnSync("python3", ["-c", "import pty"]).status === 0);

export const keys = { enter: "\r", up: "\x1b[A", escape: "\x1b", ctrlC: "\x03", ctrlD: "\x04", altEnter: "\x1b\r" };

/** Python's `pty.spawn` gives the terminal no size, so `stty` does. */
const inPty = `
import os, pty, sys
sized = ["sh", "-c", 'stty cols "$0" rows "$1" && shift && exec "$@"', *sys.argv[1:]]
sys.exit(os.waitstatus_to_exitcode(pty.spawn(sized)))`;

export interface TerminalOptions extends Pick<Options, "cwd" | "env" | "command"> {
  columns?: number;
  rows?: number;
}

export function openTerminal(args: string[], { columns = 100, rows = 30, ...options }: TerminalOptions = {}) {
  const terminal = new xterm.Terminal({ cols: columns, rows, scrollback: 10_000, allowProposedApi: true });
  const started = start(args, {
    cwd: options.cwd,
    env: { TERM: "xterm-256color", ...options.env },
    command: ["python3", "-c", inPty, String(columns), String(rows), ...(options.command ?? command)],
  });
  started.child.stdout.on("data", (text) => terminal.write(text));
  onTestFinished(() => terminal.dispose());

  /** `stdout` is every byte that the terminal got. */
  const result = started.result.then(async (ended) => {
    await new Promise<void>((resolve) => terminal.write("", resolve));
    return ended;
  });

  /** The screen and all that has scrolled off it. A line that the terminal wrapped is one line. */
  function screen(): string {
    const { active } = terminal.buffer;
    const lines = Array.from({ length: active.length }, (_, index) => active.getLine(index));
    const text = lines.map((line) => (line?.isWrapped ? "" : "\n") + line?.translateToString(true)).join("");
    return text.replace(/ +$/gm, "").trim();
  }

  function waitFor(wanted: string | RegExp): Promise<void> {
    const check = (): void => {
      const text = screen();
      const isThere = typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
      if (!isThere) throw new Error(`The screen never showed ${wanted}:\n${text}`);
    };
    return Promise.race([vi.waitFor(check, { timeout: 40_000, interval: 10 }), result.then(check)]);
  }

  function type(text: string): void {
    started.child.stdin.write(text);
  }

  /** As a terminal pastes: with carriage returns, and in brackets only if the program has asked for them. */
  function paste(text: string): void {
    const sent = text.replaceAll("\n", "\r");
    type(terminal.modes.bracketedPasteMode ? `\x1b[200~${sent}\x1b[201~` : sent);
  }

  const hangUp = (): void => void started.child.kill("SIGKILL");
  return { hangUp, screen, waitFor, type, paste, result, modes: () => terminal.modes };
}
