import { randomUUID } from "node:crypto";
import { closeSync, constants, fdatasync, fstatSync, openSync, writeSync } from "node:fs";
import { promisify } from "node:util";
import { type NewRun, type RunState, storeErrors } from "@reins/core";
import { decodeLine, encodeFrame, hasUnwrittenBlocks, linesBetween, readSpan, type Span } from "./frames.ts";

// There is no lock, so none can be left behind. A writer appends, in one write, an entry that names the entry it
// follows, and then reads the file back. If several entries follow the same one, the first in the file wins. Every
// reader ignores the others, and their writers try again.

export interface LeaseState {
  fence: number;
  held?: { holder: string; expiresAt: number };
}

export interface Change {
  run?: NewRun;
  /** The run's lease from this entry on. The key is part of the stored format. */
  tenure?: LeaseState;
  summary?: { state: RunState; updatedAt: number };
  records?: string[];
  blobs?: string[];
  post?: { key: string; message: string };
  removed?: true;
  /** The run's marker in the index of due runs from this entry on, or "" for none. Format 1 never gives it. */
  marker?: string;
}

interface Entry extends Change {
  /** How many entries were accepted before this one. */
  number: number;
  id: string;
  follows: string;
}

/** A run's state, built by applying the entries of its file in order. */
export interface Journal extends Pick<Change, "run" | "summary" | "removed" | "marker"> {
  file: string;
  /** How many bytes of the file have been read. */
  scanned: number;
  /** How many entries have been accepted. */
  entries: number;
  /** The id of the last accepted entry. */
  latest: string;
  tenure: LeaseState;
  length: number;
  commits: (Span & { position: number })[];
  blobs: Set<string>;
  inbox: Map<string, string>;
}

const sync = promisify(fdatasync);

export function unreadJournal(file: string): Journal {
  return {
    file,
    scanned: 0,
    entries: 0,
    latest: "",
    tenure: { fence: 0 },
    length: 0,
    commits: [],
    blobs: new Set(),
    inbox: new Map(),
  };
}

export function firstFrame(change: Change): Buffer {
  return encodeFrame({ number: 0, id: newId(), follows: "", ...change });
}

export function refresh(journal: Journal): void {
  withOpenFile(journal, (fd) => catchUp(journal, fd));
}

/**
 * Appends and syncs the change that `decide` returns, asking again if another writer wins. False if there is none.
 * `prepare` writes what must be on disk before the entry, and completes it.
 */
export async function propose(
  journal: Journal,
  decide: (journal: Journal) => Change | undefined,
  prepare: (change: Change) => Promise<Change> | Change,
): Promise<boolean> {
  const fd = openSync(journal.file, constants.O_RDWR | constants.O_APPEND);
  try {
    for (;;) {
      catchUp(journal, fd);
      const change = decide(journal);
      if (!change) return false;
      const id = newId();
      const place = { number: journal.entries, id, follows: journal.latest };
      const prepared = prepare(change);
      // Only another process may come between the write and the read that tells whether it won.
      const frame = encodeFrame({ ...place, ...(prepared instanceof Promise ? await prepared : prepared) });
      // The rest of a short write cannot be sent after it: another process's entry may already be there.
      if (writeSync(fd, frame) < frame.length) throw new Error("a write was cut short");
      if (catchUp(journal, fd, id)) break;
    }
    await sync(fd);
    return true;
  } finally {
    closeSync(fd);
  }
}

export function readRecords(journal: Journal, from: number, limit: number): string[] {
  const end = Math.min(from + limit, journal.length);
  const found: string[] = [];
  withOpenFile(journal, (fd) => {
    for (let at = commitHolding(journal, from); from + found.length < end; at++) {
      const commit = journal.commits[at];
      const records = commit && (decodeLine(readSpan(fd, commit)) as Entry | undefined)?.records;
      if (!records) throw storeErrors.damaged(journal.file, `record ${from + found.length} fails its checksum`);
      const wanted = records.slice(Math.max(0, from - commit.position), end - commit.position);
      for (const record of wanted) found.push(record);
    }
  });
  return found;
}

/** The index of the commit that holds the record at `position`, by binary search. */
function commitHolding({ commits }: Journal, position: number): number {
  let low = 0;
  let high = commits.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((commits[middle]?.position ?? Infinity) <= position) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Applies the entries appended since the last read. Returns whether the one with the id `awaited` was accepted. */
function catchUp(journal: Journal, fd: number, awaited?: string): boolean {
  const { size } = fstatSync(fd);
  const damaged = (what: string): Error => storeErrors.damaged(journal.file, `${what} at byte ${journal.scanned}`);
  if (size < journal.scanned) throw damaged("the file has been cut before its last entry, which ended");
  let accepted = false;
  for (const line of linesBetween(fd, journal.scanned, size)) {
    const entry = decodeLine(line) as Entry | undefined;
    if (!entry && !hasUnwrittenBlocks(line)) throw damaged("an entry fails its checksum");
    if (entry && entry.number >= journal.entries) {
      if (entry.follows !== journal.latest) throw damaged("an entry is missing before the one");
      apply(journal, entry, { offset: journal.scanned, bytes: line.length });
      accepted ||= entry.id === awaited;
    }
    journal.scanned += line.length;
  }
  // A journal gets its name only once its first entry is on disk.
  if (!journal.run) throw storeErrors.damaged(journal.file, "its first entry is missing");
  return accepted;
}

function apply(journal: Journal, entry: Entry, span: Span): void {
  journal.entries++;
  journal.latest = entry.id;
  journal.run ??= entry.run;
  journal.removed ??= entry.removed;
  journal.marker = entry.marker ?? journal.marker;
  journal.tenure = entry.tenure ?? journal.tenure;
  journal.summary = entry.summary ?? journal.summary;
  if (entry.records?.length) {
    journal.commits.push({ ...span, position: journal.length });
    journal.length += entry.records.length;
  }
  for (const hash of entry.blobs ?? []) journal.blobs.add(hash);
  if (entry.post) journal.inbox.set(entry.post.key, entry.post.message);
}

function withOpenFile(journal: Journal, work: (fd: number) => unknown): void {
  const fd = openSync(journal.file, "r");
  try {
    work(fd);
  } finally {
    closeSync(fd);
  }
}

function newId(): string {
  return randomUUID().slice(-12);
}
