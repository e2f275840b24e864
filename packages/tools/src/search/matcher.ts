import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { ReinsError } from "@reins/core";

export interface Match {
  path: string;
  line: number;
  /** The line, cut to `contextLength` characters on each side of where the match starts. */
  text: string;
  /** Where in `text` the match starts. */
  at: number;
  /** The line was too long to hold, and was searched in pieces. */
  isPiece: boolean;
  isUtf8: boolean;
}

interface Batch {
  files: { real: string; display: string }[];
  /** The most matches to return. */
  limit: number;
  /** The search stops once its matches hold more characters than this. */
  characters: number;
  contextLength: number;
}

export interface Matcher {
  search(batch: Batch): Promise<Match[]>;
  close(): Promise<void>;
}

const stallMs = 5000;

/** Searches files on another thread, because a regular expression can be stopped only by ending its thread. */
export function startMatcher(expression: RegExp, signal: AbortSignal): Matcher {
  // The thread counts the chunks that it reads. A count that stands still means that one match is taking too long.
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(`(${workerMain})()`, { eval: true, execArgv: [], workerData: { expression, progress } });
  const failure = new AbortController();
  const stop = AbortSignal.any([signal, failure.signal]);
  worker.on("error", (error) => failure.abort(error));
  return {
    async search(batch) {
      let previous = Atomics.load(progress, 0);
      const watchdog = setInterval(() => {
        const now = Atomics.load(progress, 0);
        if (now === previous && now > 0) failure.abort(tooSlow());
        previous = now;
      }, stallMs);
      try {
        worker.postMessage(batch);
        const [matches] = await once(worker, "message", { signal: stop });
        return matches;
      } catch (error) {
        throw stop.aborted ? stop.reason : error;
      } finally {
        clearInterval(watchdog);
      }
    },
    async close() {
      failure.abort();
      await worker.terminate();
    },
  };
}

function tooSlow(): ReinsError {
  return new ReinsError("PATTERN_TOO_SLOW", "The regular expression takes too long to match.", {
    hint: "Simplify it. Nested repetition such as (a+)+, or a leading .*, is the usual cause.",
  });
}

/**
 * The thread's whole program. It is sent as text so that it survives bundling, and so can use nothing else from this
 * module and declare no function of its own.
 */
function workerMain(): void {
  const fs = process.getBuiltinModule("node:fs");
  const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
  const { expression, progress }: { expression: RegExp; progress: Int32Array } = workerData;
  const buffer = Buffer.allocUnsafe(256 * 1024);
  const maxLineLength = 4 * 1024 * 1024;
  const pieceOverlap = 4096;
  const sniffBytes = 8000;

  parentPort?.on("message", ({ files, limit, characters, contextLength }: Batch) => {
    const matches: Match[] = [];
    let charactersLeft = characters;

    for (const { real, display } of files) {
      let file: number;
      try {
        file = fs.openSync(real, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
      } catch {
        continue;
      }

      const decoder = new TextDecoder();
      let unfinishedLine = "";
      let firstLineOfChunk = 1;
      let lastMatchedLine = 0;
      let lastSplitLine = 0;
      let hasBadBytes = false;
      let isFirstChunk = true;
      let atEnd = false;

      while (!atEnd && matches.length < limit && charactersLeft >= 0) {
        Atomics.add(progress, 0, 1);
        let chunk: Buffer;
        try {
          chunk = buffer.subarray(0, fs.readSync(file, buffer));
        } catch {
          break;
        }
        const isBinary = isFirstChunk && chunk.subarray(0, sniffBytes).includes(0);
        if (isBinary) break;
        isFirstChunk = false;
        atEnd = chunk.length === 0;

        const decoded = decoder.decode(chunk, { stream: !atEnd });
        // The decoder gives U+FFFD for bad bytes, but a file may also hold that character itself.
        hasBadBytes ||= decoded.includes("\uFFFD") && !chunk.includes("\uFFFD");
        const lines = decoded.split("\n");
        lines[0] = unfinishedLine + lines[0];
        unfinishedLine = lines.pop() ?? "";
        const finishedLines = lines.length;

        if (atEnd && unfinishedLine !== "") {
          lines.push(unfinishedLine);
        } else if (unfinishedLine.length > maxLineLength) {
          // A line too long to hold is searched in overlapping pieces.
          lastSplitLine = firstLineOfChunk + finishedLines;
          lines.push(unfinishedLine);
          unfinishedLine = unfinishedLine.slice(-pieceOverlap);
        }

        for (let index = 0; index < lines.length && matches.length < limit; index++) {
          const line = firstLineOfChunk + index;
          // An earlier piece of this line has matched already.
          if (line === lastMatchedLine) continue;
          const raw = lines[index] ?? "";
          const whole = raw.endsWith("\r") ? raw.slice(0, -1) : raw;
          const found = whole.search(expression);
          if (found < 0) continue;

          const from = Math.max(0, found - contextLength);
          const text = whole.slice(from, found + contextLength);
          lastMatchedLine = line;
          charactersLeft -= text.length;
          matches.push({
            path: display,
            line,
            text,
            at: found - from,
            isPiece: line === lastSplitLine,
            isUtf8: !(hasBadBytes && text.includes("\uFFFD")),
          });
        }
        firstLineOfChunk += finishedLines;
      }
      fs.closeSync(file);
    }
    parentPort.postMessage(matches);
  });
}
