// Standard output carries a command's result and nothing else. Progress, warnings and errors go to standard error.

import { styleText } from "node:util";
import type { Flags } from "./flags.ts";
import { escapeControls, oneLine } from "./text.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

export interface Line {
  text: string;
  style?: Style;
}

const maxLogLineLength = 1200;

const stdoutFailure = new AbortController();
/** Aborts when standard output can take no more, as after `| head`. */
export const outputClosed: AbortSignal = stdoutFailure.signal;

process.stdout.on("error", (error) => stdoutFailure.abort(error));
process.stderr.on("error", () => {});

let beforeOutput = (): void => {};

/** Has `listener` called before anything is printed, so that a prompt can get out of the way. */
export function onOutput(listener: () => void): void {
  beforeOutput = listener;
}

/** Writes to standard output: unchanged to a pipe or a file, and with control characters escaped to a terminal. */
export function write(content: string | Uint8Array): Promise<void> {
  if (outputClosed.aborted) return Promise.resolve();
  const safe = process.stdout.isTTY ? escapeControls(Buffer.from(content).toString()) : content;
  if (process.stdout.isTTY) beforeOutput();
  return new Promise((resolve) => {
    process.stdout.write(safe, (error) => {
      if (error) stdoutFailure.abort(error);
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

/** Prints a command's result: `value` with `--json`, and otherwise the text from `toText`, unless that is empty. */
export async function printResult(flags: Flags, value: unknown, toText: () => string): Promise<void> {
  if (flags.json) return printJson(value);
  const text = toText();
  if (text) await print(text);
}

/** Prepares a line for standard error. Control characters are escaped even in a log, which may later reach a terminal. */
export function styleLine({ text, style }: Line): string {
  const escaped = escapeControls(text);
  return style && process.stderr.isTTY ? styleText(style, escaped, { stream: process.stderr }) : escaped;
}

export function printStderr(text: string, style?: Style): void {
  printStyled(styleLine({ text, style }));
}

export function printWarning(text: string): void {
  printStderr(`warning: ${text}`, "yellow");
}

/** One line of a daemon's or a worker's log. It may quote an error, which must not pass for further lines. */
export function printLogLine(text: string): void {
  printStderr(`${new Date().toISOString()} ${oneLine(text, maxLogLineLength)}`);
}

/** Prints a line on standard error as it is. Whatever in it is not the command's own must have been escaped. */
export function printStyled(line: string): void {
  beforeOutput();
  process.stderr.write(`${line}\n`);
}

/** Flushes both streams and exits. Failing to write the result is an error, unless the reader closed the pipe. */
export async function exit(code: number): Promise<never> {
  await write("");
  const failure: NodeJS.ErrnoException | undefined = outputClosed.reason;
  const resultLost = failure !== undefined && failure.code !== "EPIPE" && failure.code !== "ECONNRESET";
  if (resultLost) printStderr(`error: Could not write to standard output: ${failure.message}`, "red");

  await new Promise((resolve) => process.stderr.write("", resolve));
  process.exit(resultLost && code === 0 ? 1 : code);
}
