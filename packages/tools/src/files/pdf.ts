// Turns a PDF into text. The file may be hostile, so a thread parses it, under limits of time and memory.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { messageOf, ReinsError } from "@reins/core";
import type { ByteSource } from "./page.ts";

const maxPdfBytes = 32 * 1024 * 1024;
const maxMemoryMegabytes = 512;
const timeLimitMs = 60_000;
const memoryCheckMs = 50;
const useACommand = "Take out the pages that you need with a command, such as `pdftotext -f 1 -l 20`.";

/** A long text is read in several calls, and each would parse the whole file again. */
let latest: { hash: string; text: WeakRef<Buffer> } | undefined;

/** The text of every page, each under a line that gives its number. */
export async function pdfText(source: ByteSource, givenPath: string, signal: AbortSignal): Promise<Buffer> {
  if (source.size > maxPdfBytes) throw overLimit(givenPath, `is over ${maxPdfBytes} bytes`);
  const bytes = await source.read(0, source.size);
  const hash = createHash("sha256").update(bytes).digest("hex");
  const known = latest?.hash === hash ? latest.text.deref() : undefined;
  if (known) return known;

  const pages = await extractPages(bytes, givenPath, signal);
  const sections = pages.map((page, index) => {
    const body = page.trim() || "[It has no text. Pictures and scans are not read.]";
    return `[Page ${index + 1} of ${pages.length}]\n${body}\n`;
  });
  const text = Buffer.from(sections.join(""));
  latest = { hash, text: new WeakRef(text) };
  return text;
}

async function extractPages(bytes: Buffer, givenPath: string, signal: AbortSignal): Promise<string[]> {
  const program = import.meta.url.endsWith(".ts") ? "../pdf-worker.ts" : "./pdf-worker.js";
  const worker = new Worker(new URL(program, import.meta.url), {
    workerData: new Uint8Array(bytes),
    // The host's flags and secrets stay out, and nothing that the parser prints reaches the terminal.
    execArgv: ["--no-warnings"],
    env: {},
    stdout: true,
    stderr: true,
  });
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(overLimit(givenPath, `takes over ${timeLimitMs / 1000} s`)), timeLimitMs);
  // A thread's `resourceLimits` leave out buffers, which is where a small file can unpack to gigabytes.
  const watchdog = setInterval(async () => {
    const heap = await worker.getHeapStatistics().catch(() => undefined);
    if (!heap || heap.used_heap_size + heap.external_memory <= maxMemoryMegabytes * 1024 * 1024) return;
    limit.abort(overLimit(givenPath, `needs over ${maxMemoryMegabytes} MiB of memory`));
  }, memoryCheckMs);

  const stop = AbortSignal.any([signal, limit.signal]);
  try {
    const [pages] = await once(worker, "message", { signal: stop });
    return pages;
  } catch (error) {
    throw stop.aborted ? stop.reason : unreadable(givenPath, error);
  } finally {
    clearTimeout(timer);
    clearInterval(watchdog);
    // An error that came while the thread was ending would otherwise end the host.
    worker.on("error", () => undefined);
    await worker.terminate();
  }
}

function overLimit(givenPath: string, excess: string): ReinsError {
  return new ReinsError("FILE_TOO_LARGE", `The PDF ${givenPath} ${excess}, so it is not read.`, { hint: useACommand });
}

function unreadable(givenPath: string, error: unknown): ReinsError {
  const cause = messageOf(error);
  if (cause.includes("Cannot find package 'unpdf'")) {
    return new ReinsError("FILE_ERROR", `${givenPath} is a PDF, and the package that reads one is not installed.`, {
      hint: `The host can run \`npm install unpdf\`. ${useACommand}`,
    });
  }
  return new ReinsError("FILE_ERROR", `The PDF ${givenPath} cannot be read: ${cause}`, {
    hint: "It may be damaged, or need a password. Ask for another copy.",
  });
}
