import { once } from "node:events";
import { addAbortSignal } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { encodingOf } from "@reins/formats";
import { badInput } from "./errors.ts";
import { printStderr, printWarning } from "./output.ts";

const maxBytes = 1024 * 1024;
/** A script or a CI job often leaves standard input open with nothing to send, so silence is not waited out. */
const patienceMs = 3000;

/** The text that is piped or redirected to the command, or an empty one. With `wait`, it never gives up on silence. */
export async function readPipedInput({ wait }: { wait: boolean }): Promise<string> {
  const { stdin } = process;
  if (stdin.isTTY && !wait) return "";

  if (!wait && !(await beginsInTime())) {
    const warning = `Nothing came on standard input in ${patienceMs / 1000} s, so it is not read.`;
    printWarning(`${warning} To wait for it, pass --stdin. To skip this pause, add < /dev/null.`);
    return "";
  }

  const reminder = setTimeout(() => printStderr("Waiting for standard input to end.", "dim"), patienceMs);
  try {
    return decode(await readToEnd());
  } finally {
    clearTimeout(reminder);
  }
}

/** Whether standard input has something to read, or has ended, before patience runs out. */
async function beginsInTime(): Promise<boolean> {
  const signal = AbortSignal.timeout(patienceMs);
  try {
    await once(process.stdin, "readable", { signal });
    return true;
  } catch (error) {
    if (signal.aborted) return false;
    throw error;
  }
}

async function readToEnd(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) {
      const hint = "Save it in the project and name the file, so that the coder can search it.";
      throw badInput(`The piped input is larger than ${maxBytes / 2 ** 20} MiB.`, hint);
    }
  }
  return Buffer.concat(chunks);
}

/** The lines of standard input, each as soon as it is whole. They end early if `signal` aborts. */
export async function* readPipedLines(signal: AbortSignal): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let unfinished = "";
  try {
    for await (const chunk of addAbortSignal(signal, process.stdin)) {
      decoder ??= new TextDecoder(encodingOf(chunk));
      const lines = (unfinished + decoder.decode(chunk, { stream: true })).split(/\r?\n/);
      if (lines.some((line) => line.length > maxBytes)) {
        throw badInput(`A line of input is longer than ${maxBytes} characters.`, "Save it and name the file.");
      }
      unfinished = lines.pop() ?? "";
      for (const line of lines) yield cleaned(line, decoder.encoding);
    }
  } catch (error) {
    if (signal.aborted) return;
    throw error;
  }
  if (decoder) yield cleaned(unfinished + decoder.decode(), decoder.encoding);
}

function decode(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  return cleaned(new TextDecoder(encoding).decode(bytes), encoding);
}

function cleaned(text: string, encoding: string): string {
  if (text.includes("\0")) {
    throw badInput("The piped input is not text.", "Save it in the project and name the file.");
  }
  // A log with one stray byte is still worth reading.
  if (text.includes("\uFFFD")) {
    printWarning(`Some of the piped input is not valid ${encoding.toUpperCase()}, and is sent as \uFFFD.`);
  }
  return stripVTControlCharacters(text).replaceAll("\r\n", "\n");
}
