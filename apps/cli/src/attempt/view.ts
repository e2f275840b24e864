import type { Run } from "@reins/host";
import type { Flags } from "../flags.ts";
import { onInterruption } from "../interruption.ts";
import { type Line, printStderr, styleLine } from "../output.ts";
import { canRedraw, spinnerAt } from "../terminal.ts";
import { formatDuration } from "../text.ts";

/** Progress on standard error. */
export interface View {
  /** Whether this is a terminal that shows status rows, and model text as it streams. */
  isLive: boolean;
  /** Adds a permanent line. */
  add(line: Line): void;
  /** Adds a source of rows that are redrawn in place below the lines. */
  addStatusRows(rows: () => string[]): void;
  /** Stops redrawing while `work` runs, so that a question to the user stays on the screen. */
  pauseDuring<Result>(work: () => Promise<Result>): Promise<Result>;
  close(): void;
}

const frameMs = 80;

const maxStatusRows = 10;
const ansi = { clearRow: "\r\x1b[2K", clearRowAbove: "\x1b[1A\x1b[2K", noWrap: "\x1b[?7l", wrap: "\x1b[?7h" };

export function openView({ json }: Flags): View {
  return canRedraw() && !json ? liveView() : plainView();
}

/** For a log or a pipe: lines only. */
export function plainView(): View {
  return {
    isLive: false,
    add: ({ text, style }) => printStderr(text, style),
    addStatusRows: () => {},
    pauseDuring: (work) => work(),
    close: () => {},
  };
}

/** For a terminal: lines, with status rows and a spinner redrawn below them. */
function liveView(): View {
  const statusSources: (() => string[])[] = [];
  const startedAt = performance.now();
  let pendingLines: Line[] = [];
  let drawnRows = 0;
  let isPaused = false;
  let timer: NodeJS.Timeout | undefined;

  function draw(rows: string[]): void {
    const erase = ansi.clearRow + ansi.clearRowAbove.repeat(drawnRows);
    const lines = pendingLines.map((line) => `${styleLine(line)}\n`).join("");
    // With wrapping off a row takes one line however wide its characters are, so the next frame erases exactly these.
    const status = rows.map((row) => `${styleLine({ text: row.replaceAll("\n", " "), style: "cyan" })}\n`).join("");
    process.stderr.write(erase + lines + ansi.noWrap + status + ansi.wrap);
    pendingLines = [];
    drawnRows = rows.length;
  }

  function drawFrame(): void {
    if (isPaused) return;
    const ms = performance.now() - startedAt;
    const maxRows = Math.max(1, Math.min(maxStatusRows, (process.stderr.rows || 24) - 2));
    const rows = statusSources.flatMap((source) => source()).slice(-maxRows);

    const lastRow = rows.pop();
    draw([...rows, `${spinnerAt(ms, frameMs)} ${formatDuration(ms)}, ${lastRow}`]);
  }

  return {
    isLive: true,
    add(line) {
      pendingLines.push(line);
    },
    addStatusRows(rows) {
      statusSources.push(rows);
      timer ??= setInterval(drawFrame, frameMs).unref();
    },
    async pauseDuring(work) {
      draw([]);
      isPaused = true;
      try {
        return await work();
      } finally {
        isPaused = false;
      }
    },
    close() {
      clearInterval(timer);
      draw([]);
    },
  };
}

/** At an interruption, says so and interrupts the runs that the list holds by then. */
export function stopOnInterruption(interruption: AbortSignal, view: View, runs: Run[]): void {
  onInterruption(interruption, () => {
    view.add({ text: "Stopping. Ctrl-C again exits at once.", style: "yellow" });
    for (const run of runs) run.interrupt();
  });
}
