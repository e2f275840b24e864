import { styleText } from "node:util";
import type { Flags } from "./table.ts";
import { inert } from "./text.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

export interface Line {
  text: string;
  style?: Style;
}

const reader = new AbortController();
/** Aborts when standard output can take no more, as after `| head`. */
export const outputClosed: AbortSignal = reader.signal;

process.stdout.on("error", (error) => reader.abort(error));
process.stderr.on("error", () => {});

/** Writes to standard output: exactly to a pipe or a file, and with nothing live to a terminal. */
export function write(content: string | Uint8Array): Promise<void> {
  if (outputClosed.aborted) return Promise.resolve();
  const safe = process.stdout.isTTY ? inert(Buffer.from(content).toString()) : content;
  return new Promise((resolve) => {
    process.stdout.write(safe, (error) => {
      if (error) reader.abort(error);
      resolve();
    });
  });
}

export function print(text: string): Promise<void> {
  return write(text.endsWith("\n") ? text : `${text}\n`);
}

export function printJson(value: unknown): Promise<void> {
  return print(JSON.stringify(value));
}

/** A command's result: the value with `--json`, and otherwise its text, if it has any. */
export async function printResult(flags: Flags, value: unknown, asText: () => string): Promise<void> {
  if (flags.json) return printJson(value);
  const text = asText();
  if (text) await print(text);
}

/** A line as standard error shows it. That is often a log which someone reads at a terminal later, so it is never live. */
export function paint({ text, style }: Line): string {
  return style && process.stderr.isTTY ? styleText(style, inert(text), { stream: process.stderr }) : inert(text);
}

export function tell(text: string, style?: Style): void {
  process.stderr.write(`${paint({ text, style })}\n`);
}

/** Exits once everything written has been taken. A result that was lost, other than to a closed pipe, is a failure. */
export async function exit(code: number): Promise<never> {
  await write("");
  const failure: NodeJS.ErrnoException | undefined = outputClosed.reason;
  const lost = failure !== undefined && failure.code !== "EPIPE" && failure.code !== "ECONNRESET";
  if (lost) tell(`error: Could not write to standard output: ${failure.message}`, "red");
  await new Promise((resolve) => process.stderr.write("", resolve));
  process.exit(lost ? code || 1 : code);
}
