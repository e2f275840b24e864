import { type Line, paint, tell } from "../output.ts";
import { elapsed } from "../text.ts";

/** Progress on standard error. */
export interface View {
  /** Whether anyone sees text as it streams. */
  isLive: boolean;
  add(line: Line): void;
  /** Adds a source of rows that are redrawn in place below the lines. */
  showStatus(rows: () => string[]): void;
  /** Keeps the screen still while a person is asked something. */
  hold<Result>(during: () => Promise<Result>): Promise<Result>;
  close(): void;
}

const frameMs = 80;
const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const mostRows = 10;
const control = { clearRow: "\r\x1b[2K", clearRowAbove: "\x1b[1A\x1b[2K", noWrap: "\x1b[?7l", wrap: "\x1b[?7h" };

export function plainView(): View {
  return {
    isLive: false,
    add: ({ text, style }) => tell(text, style),
    showStatus: () => {},
    hold: (during) => during(),
    close: () => {},
  };
}

export function liveView(): View {
  const sources: (() => string[])[] = [];
  const startedAt = performance.now();
  let waiting: Line[] = [];
  let drawnRows = 0;
  let isHeld = false;
  let timer: NodeJS.Timeout | undefined;

  function draw(rows: string[]): void {
    const erase = control.clearRow + control.clearRowAbove.repeat(drawnRows);
    const lines = waiting.map((line) => `${paint(line)}\n`).join("");
    // With wrapping off a row takes one line however wide its characters are, so the next frame erases exactly these.
    const status = rows.map((row) => `${paint({ text: row.replaceAll("\n", " "), style: "cyan" })}\n`).join("");
    process.stderr.write(erase + lines + control.noWrap + status + control.wrap);
    waiting = [];
    drawnRows = rows.length;
  }

  function frame(): void {
    if (isHeld) return;
    const ms = performance.now() - startedAt;
    const room = Math.max(1, Math.min(mostRows, (process.stderr.rows || 24) - 2));
    const rows = sources.flatMap((source) => source()).slice(-room);
    const mark = spinner[Math.floor(ms / frameMs) % spinner.length];
    draw([...rows.slice(0, -1), `${mark} ${elapsed(ms)}, ${rows.at(-1)}`]);
  }

  return {
    isLive: true,
    add: (line) => void waiting.push(line),
    showStatus(rows) {
      sources.push(rows);
      timer ??= setInterval(frame, frameMs).unref();
    },
    async hold(during) {
      draw([]);
      isHeld = true;
      try {
        return await during();
      } finally {
        isHeld = false;
      }
    },
    close() {
      clearInterval(timer);
      draw([]);
    },
  };
}
