import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { ReinsError } from "@reins/core";

export interface Match {
  path: string;
  line: number;
  /** The line, as far as `reach` from the match. */
  text: string;
  /** Where in `text` the match starts. */
  at: number;
  /** The line was too long to hold, and was searched in pieces. */
  isPiece: boolean;
  isUtf8: boolean;
}

interface Batch {
  files: { real: string; shown: string }[];
  limit: number;
  /** The search stops once its matches hold more than this. */
  characters: number;
  reach: number;
}

export interface Matcher {
  search(batch: Batch): Promise<Match[]>;
  close(): Promise<void>;
}

const stallMs = 5000;

/** Searches files on another thread, because a regular expression can be stopped only by ending its thread. */
export function startMatcher(expression: RegExp, signal: AbortSignal): Matcher {
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(`(${serve})()`, { eval: true, execArgv: [], workerData: { expression, progress } });
  const failure = new AbortController();
  const stop = AbortSignal.any([signal, failure.signal]);
  worker.on("error", (error) => failure.abort(error));
  return {
    async search(batch) {
      let seen = Atomics.load(progress, 0);
      const watchdog = setInterval(() => {
        const now = Atomics.load(progress, 0);
        if (now === seen && now > 0) failure.abort(tooSlow());
        seen = now;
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
function serve(): void {
  const fs = process.getBuiltinModule("node:fs");
  const { StringDecoder } = process.getBuiltinModule("node:string_decoder");
  const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
  const { expression, progress }: { expression: RegExp; progress: Int32Array } = workerData;
  const buffer = Buffer.allocUnsafe(256 * 1024);
  const longestLine = 4 * 1024 * 1024;

  parentPort?.on("message", ({ files, limit, characters, reach }: Batch) => {
    const matches: Match[] = [];
    let room = characters;
    for (const { real, shown } of files) {
      let file: number;
      try {
        file = fs.openSync(real, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
      } catch {
        continue;
      }
      const decoder = new StringDecoder();
      let carried = "";
      let line = 1;
      let matchedLine = 0;
      let longLine = 0;
      let hasBadBytes = false;
      for (let first = true, length = 1; length > 0 && matches.length < limit && room >= 0; first = false) {
        Atomics.add(progress, 0, 1);
        try {
          length = fs.readSync(file, buffer);
        } catch {
          break;
        }
        if (first && buffer.subarray(0, Math.min(length, 8000)).includes(0)) break;
        const fresh = length > 0 ? decoder.write(buffer.subarray(0, length)) : decoder.end();
        // The decoder gives U+FFFD for bad bytes, but a file may also hold that character itself.
        hasBadBytes ||= fresh.includes("\uFFFD") && !buffer.subarray(0, length).includes("\uFFFD");
        const lines = (first ? fresh.replace(/^\uFEFF/, "") : fresh).split("\n");
        lines[0] = carried + lines[0];
        carried = lines.pop() ?? "";
        const finished = lines.length;
        // A line too long to hold is searched in overlapping pieces.
        if (carried.length > (length === 0 ? 0 : longestLine)) {
          if (length > 0) longLine = line + finished;
          lines.push(carried);
          carried = carried.slice(-4096);
        }
        for (let at = 0; at < lines.length && matches.length < limit; at++) {
          const raw = lines[at] ?? "";
          const whole = raw.endsWith("\r") ? raw.slice(0, -1) : raw;
          const found = line + at === matchedLine ? -1 : whole.search(expression);
          if (found < 0) continue;
          const from = Math.max(0, found - reach);
          const text = whole.slice(from, found + reach);
          const isUtf8 = !(hasBadBytes && text.includes("\uFFFD"));
          matchedLine = line + at;
          room -= text.length;
          matches.push({
            path: shown,
            line: matchedLine,
            text,
            at: found - from,
            isPiece: matchedLine === longLine,
            isUtf8,
          });
        }
        line += finished;
      }
      fs.closeSync(file);
    }
    parentPort.postMessage(matches);
  });
}
