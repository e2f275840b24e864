import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { type Claim, type Commit, type Lease, type NewRun, ReinsError, type RunState, type Store } from "@reins/core";

/** Cases by name. `another` opens a second handle on the same data, or gives the first if the store has no such thing. */
export type StoreCases = Record<string, (store: Store, another: () => Promise<Store>) => Promise<void>>;

export const running: RunState = { status: "running", pending: [] };
export const completed: RunState = { status: "completed", pending: [] };

export function claim(holder: string, ttlMs = 600_000): Claim {
  return { holder, ttlMs };
}

/** Creates a run, by default the empty run `a`, held by `first`. */
export function begin(store: Store, first: Partial<Commit> = {}, run: Partial<NewRun> = {}): Promise<Lease> {
  const commit = { position: 0, records: [], state: running, ...first };
  return store.create({ id: "a", name: "agent", createdAt: 1000, ...run }, claim("first"), commit);
}

export function hashOf(content: Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

export function blobsOf(...contents: Uint8Array[]): Map<string, Uint8Array> {
  return new Map(contents.map((content) => [hashOf(content), content]));
}

export function codeOf(error: unknown): string {
  if (ReinsError.is(error)) return error.code;
  throw error;
}

export async function refused(attempt: Promise<unknown>, code: string): Promise<void> {
  assert.equal(await attempt.then(() => "accepted", codeOf), code);
}

/** Asserts that one attempt succeeds and the rest are refused with `code`. Gives the index of the winner. */
export async function oneWins(attempts: Promise<unknown>[], code: string): Promise<number> {
  const outcomes = await Promise.all(attempts.map((attempt) => attempt.then(() => "accepted", codeOf)));
  assert.deepEqual(
    outcomes.filter((outcome) => outcome !== code),
    ["accepted"],
  );
  return outcomes.indexOf("accepted");
}
