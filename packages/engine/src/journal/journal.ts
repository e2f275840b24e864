import { setTimeout as delay } from "node:timers/promises";
import type { Commit, RunState } from "@reins/core";
import { encode } from "./codec.ts";
import { sha256 } from "./digest.ts";
import { type Ledger, tally } from "./ledger.ts";
import { plainCopy } from "./plain.ts";
import { type Body, isEvent, type JournalRecord } from "./record.ts";
import { redaction } from "./redact.ts";
import type { Secrets } from "./secrets.ts";
import type { Entry } from "./tree.ts";

export interface JournalPorts {
  now(): number;
  write(commit: Commit, entries: Entry[]): Promise<void>;
  /** Called with each commit's records once they are durable. */
  committed(entries: Entry[]): void;
  /** Called before a record that holds a secret is appended, with its body as it was given. It may append. */
  redacting(body: unknown): void;
  /** Called once, if a commit fails. Nothing is written after that. */
  commitFailed(error: unknown): void;
}

type Head = Pick<JournalRecord, "key" | "role" | "digest" | "recovery">;

/** A run's state lists all its pending approvals and waits. Up to this many, it is rewritten whenever they change. */
const maxListedAtOnce = 100;
/**
 * With more, the delay between rewrites grows by this much for each approval, which bounds the bytes written per
 * second.
 */
const listingMsEach = 5;

/** The writing end of a run's journal. Records that are ready in the same turn of the event loop share a commit. */
export class Journal {
  readonly ledger: Ledger;
  readonly #secrets: Secrets;
  readonly #ports: JournalPorts;
  #entries: Entry[] = [];
  #next: Commit & { blobs: Map<string, Uint8Array> };
  #scheduled: Promise<void> | undefined;
  #latest: Promise<void> = Promise.resolve();
  #closed = false;
  #expected: Promise<unknown> | undefined;
  #listing: NodeJS.Timeout | undefined;

  constructor(ledger: Ledger, secrets: Secrets, ports: JournalPorts) {
    this.ledger = ledger;
    this.#secrets = secrets;
    this.#ports = ports;
    this.#next = { position: ledger.length, records: [], blobs: new Map() };
  }

  /**
   * Returns the record as a later attempt would read it, redacted and reduced to JSON, so that both use the same
   * value.
   */
  append<Content extends Body>({ key, role, digest, recovery }: Head, content: Content): Entry<Content> {
    const copy = plainCopy(content);
    const json = this.#secrets.stringify(copy, () => this.#ports.redacting(copy));
    const seq = isEvent(content) ? this.ledger.seq + 1 : undefined;
    const position = this.ledger.length;
    const entry: Entry<Content> = {
      key,
      role,
      digest,
      recovery,
      seq,
      time: this.#ports.now(),
      body: json.includes(redaction) ? JSON.parse(json) : copy,
      position,
    };
    // Work that outlives its attempt, such as a tool that ignores its signal, is not part of the run.
    if (this.#closed) return entry;
    this.#next.records.push(encode(entry, json, this.#next.blobs));
    this.#entries.push(entry);
    if (tally(this.ledger, entry)) this.#listPending();
    this.#schedule();
    return entry;
  }

  /** Stores a blob with the next commit, and returns its hash. */
  addBlob(content: Uint8Array): string {
    const hash = sha256(content);
    this.#next.blobs.set(hash, content);
    return hash;
  }

  setState(state: Omit<RunState, "pending">): void {
    clearTimeout(this.#listing);
    this.#listing = undefined;
    this.#next.state = { ...state, pending: [] };
  }

  /** As `setState`, for a state that no record follows soon. */
  commitState(state: Omit<RunState, "pending">): void {
    if (this.#closed) return;
    this.setState(state);
    this.#schedule();
  }

  /** More records are likely to follow `work`, so the next commit waits for it, for a millisecond at most. */
  expectAfter(work: Promise<unknown>): void {
    if (this.#scheduled) this.#expected = Promise.race([work.catch(() => {}), delay(1)]);
  }

  /** Resolves once all that was appended is durable. */
  flush(): Promise<void> {
    return this.#latest;
  }

  /** Commits what is left, and gives up the lease with it. */
  close(): Promise<void> {
    this.#next.release = true;
    this.#schedule();
    this.#closed = true;
    return this.#latest;
  }

  #listPending(): void {
    const size = this.ledger.pending.size + this.ledger.waits.size;
    if (size <= maxListedAtOnce) {
      this.setState({ status: "running" });
      return;
    }
    this.#listing ??= setTimeout(() => {
      if (this.#closed) return;
      this.setState({ status: "running" });
      this.#schedule();
    }, size * listingMsEach).unref();
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = this.#commitAfter(this.#latest);
    this.#latest = this.#scheduled;
    // Whoever needs the commit awaits `flush`; everyone else learns of a failure through `commitFailed`.
    this.#latest.catch(() => {});
  }

  async #commitAfter(previous: Promise<void>): Promise<void> {
    await previous;
    await new Promise(setImmediate);
    if (this.#expected) await this.#expected.then(() => new Promise(setImmediate));
    this.#expected = undefined;
    const commit = this.#next;
    const entries = this.#entries;
    this.#next = { position: this.ledger.length, records: [], blobs: new Map() };
    this.#entries = [];
    this.#scheduled = undefined;
    const waiting = commit.state?.status === "running" || commit.state?.status === "suspended";
    if (commit.state && waiting) {
      commit.state.pending = [...this.ledger.pending.values()];
      if (this.ledger.waits.size > 0) commit.state.waits = [...this.ledger.waits.values()];
    }
    try {
      await this.#ports.write(commit, entries);
    } catch (error) {
      this.#closed = true;
      this.#ports.commitFailed(error);
      throw error;
    }
    this.#ports.committed(entries);
  }
}
