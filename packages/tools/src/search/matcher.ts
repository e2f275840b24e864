import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { ReinsError } from "@reins/core";
import { wholeTextFilter } from "./expression.ts";

export interface Query {
  expression: RegExp;
  /** How many lines to return on each side of a match. */
  contextLines: number;
  /** Return only the first match of each file, without its text. */
  filesOnly: boolean;
}

interface WorkerData extends Query {
  filter: RegExp | undefined;
  progress: Int32Array;
}

export interface Match {
  path: string;
  line: number;
  /** The line, cut to `contextLength` characters on each side of where the match starts. */
  text: string;
  /** Where in `text` the match starts. */
  at: number;
  /** With `contextLines`, the lines around it, each cut to its first `contextLength` characters. */
  near?: { before: string[]; after: string[] };
  /** The line, or one near it, was too long to hold, and was searched in pieces. */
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
export function startMatcher(query: Query, signal: AbortSignal): Matcher {
  // The thread counts the chunks that it reads. A count that stands still means that one match is taking too long.
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const workerData: WorkerData = { ...query, filter: wholeTextFilter(query.expression), progress };
  const worker = new Worker(`(${workerMain})()`, { eval: true, execArgv: [], workerData });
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

/** The thread's whole program. It is sent as text so that it survives bundling, and so can use nothing else here. */
function workerMain(): void {
  const fs = process.getBuiltinModule("node:fs");
  const { StringDecoder } = process.getBuiltinModule("node:string_decoder");
  const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
  const { expression, filter, contextLines, filesOnly, progress }: WorkerData = workerData;
  const buffer = Buffer.allocUnsafe(256 * 1024);
  const maxLineLength = 4 * 1024 * 1024;
  const pieceOverlap = 4096;
  const sniffBytes = 8000;

  interface Line {
    number: number;
    text: string;
    isPiece: boolean;
    /** Whether a U+FFFD in it may stand for bytes that are not UTF-8. */
    hasBadBytes: boolean;
  }

  // Methods of an object, since a compiler may wrap a named function in a helper that the thread would not have.
  const thread = {
    /** A chunk that does not fill the buffer is the last. A failure to read ends the file. */
    readChunk(file: number): Buffer {
      Atomics.add(progress, 0, 1);
      let filled = 0;
      try {
        for (let count = -1; count !== 0 && filled < buffer.length; filled += count) {
          count = fs.readSync(file, buffer, filled, buffer.length - filled, null);
        }
      } catch {}
      return buffer.subarray(0, filled);
    },

    /** None for a binary file, or for a small one that cannot hold a match. */
    *linesOf(file: number): Generator<Line> {
      let chunk = thread.readChunk(file);
      if (chunk.subarray(0, sniffBytes).includes(0)) return;
      const decoder = new StringDecoder();
      let unfinished = "";
      let number = 1;
      let splitLine = 0;
      let hasBadBytes = false;

      for (let isFirst = true; ; isFirst = false) {
        const isLast = chunk.length < buffer.length;
        let decoded = isLast ? decoder.end(chunk) : decoder.write(chunk);
        if (isFirst && decoded.startsWith("\uFEFF")) decoded = decoded.slice(1);
        if (isFirst && isLast && filter && !filter.test(decoded)) return;
        // The decoder gives U+FFFD for bad bytes, but a file may also hold that character itself.
        hasBadBytes ||= decoded.includes("\uFFFD") && !chunk.includes("\uFFFD");

        const lines = decoded.split("\n");
        lines[0] = unfinished + lines[0];
        unfinished = lines.pop() ?? "";
        if (isLast && unfinished !== "") lines.push(unfinished);
        for (const raw of lines) {
          const text = raw.endsWith("\r") ? raw.slice(0, -1) : raw;
          yield { number, text, isPiece: number === splitLine, hasBadBytes };
          number++;
        }
        if (isLast) return;

        if (unfinished.length > maxLineLength) {
          // A line too long to hold is searched in overlapping pieces.
          splitLine = number;
          yield { number, text: unfinished, isPiece: true, hasBadBytes };
          unfinished = unfinished.slice(-pieceOverlap);
        }
        chunk = thread.readChunk(file);
      }
    },

    /** Adds a line to one side of a match. Gives the number of characters that this adds. */
    addNear(match: Match, side: "before" | "after", line: Line, contextLength: number): number {
      const text = line.text.slice(0, contextLength);
      match.near?.[side].push(text);
      match.isPiece ||= line.isPiece;
      match.isUtf8 &&= !(line.hasBadBytes && text.includes("\uFFFD"));
      return text.length;
    },

    /** Adds to `matches`, and takes what it adds from `batch.characters`. */
    searchFile(file: number, path: string, batch: Batch, matches: Match[]): void {
      const { limit, contextLength } = batch;
      const recent: Line[] = [];
      // The matches whose following lines are still to come.
      let open: Match[] = [];
      let lastMatched = 0;

      for (const line of thread.linesOf(file)) {
        // Only the first piece of a line counts as that line's text.
        if (contextLines > 0 && line.number !== recent.at(-1)?.number) {
          open = open.filter((match) => line.number - match.line <= contextLines);
          for (const match of open) batch.characters -= thread.addNear(match, "after", line, contextLength);
          recent.push(line);
          if (recent.length > contextLines + 1) recent.shift();
        }

        // An earlier piece of this line may have matched already.
        const found = line.number === lastMatched ? -1 : line.text.search(expression);
        if (found >= 0) {
          const from = Math.max(0, found - contextLength);
          const text = filesOnly ? "" : line.text.slice(from, found + contextLength);
          const isUtf8 = !(line.hasBadBytes && text.includes("\uFFFD"));
          const match: Match = { path, line: line.number, text, at: found - from, isPiece: line.isPiece, isUtf8 };
          matches.push(match);
          if (filesOnly) return;

          lastMatched = line.number;
          batch.characters -= text.length;
          if (contextLines > 0) {
            match.near = { before: [], after: [] };
            for (const near of recent.slice(0, -1))
              batch.characters -= thread.addNear(match, "before", near, contextLength);
            open.push(match);
          }
        }
        if (matches.length >= limit || batch.characters < 0) return;
      }
    },
  };

  parentPort?.on("message", (batch: Batch) => {
    const matches: Match[] = [];
    for (const { real, display } of batch.files) {
      if (matches.length >= batch.limit || batch.characters < 0) break;
      let file: number;
      try {
        file = fs.openSync(real, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
      } catch {
        continue;
      }
      thread.searchFile(file, display, batch, matches);
      fs.closeSync(file);
    }
    parentPort.postMessage(matches);
  });
}
