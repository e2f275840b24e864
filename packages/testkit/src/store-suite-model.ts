import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import type { Commit, Lease, RunState, Store } from "@reins/core";
import { blobsOf, claim, codeOf, completed, hashOf, running } from "./store-suite-support.ts";

interface ModelRun {
  records: string[];
  state: RunState;
  /** Every lease that it has had; the last holds unless `released`. */
  leases: Lease[];
  released: boolean;
  blobs: Set<string>;
  inbox: Map<string, string>;
}

/** A whole number below `bound`. */
type Random = (bound: number) => number;

const operations = 400;
/** A method that is listed more often is called more often. */
const methods = ["create", "acquire", "acquire", "append", "append", "append", "append", "renew", "post", "remove"];
const contents = Array.from({ length: 6 }, (_, size) => new Uint8Array(size));

/** Makes random calls, valid and not, through any of `handles`, and compares each outcome with a plain model's. */
export async function checkAgainstModel(handles: Store[], seed: number): Promise<void> {
  let draws = 0;
  const random: Random = (bound) => createHash("sha256").update(`${seed}:${draws++}`).digest().readUInt32LE() % bound;
  const runs = new Map<string, ModelRun>();
  for (let step = 0; step < operations; step++) {
    const id = `run-${random(3)}`;
    try {
      await change(pick(random, handles), runs, id, random, `holder-${step}`);
      await compare(pick(random, handles), runs.get(id), id, random);
    } catch (cause) {
      throw new Error(`The store and the model differ at operation ${step} of seed ${seed}: ${cause}`, { cause });
    }
  }
}

function pick<T>(random: Random, choices: T[]): T {
  return choices[random(choices.length)] as T;
}

/** Makes one random call on the store, and applies it to the model. */
async function change(
  store: Store,
  runs: Map<string, ModelRun>,
  id: string,
  random: Random,
  holder: string,
): Promise<void> {
  const run = runs.get(id);
  const last = run?.leases.at(-1);
  const lease = (random(4) === 0 && run ? pick(random, run.leases) : last) ?? { runId: id, fence: 1, ...claim(holder) };
  const holds = lease === last && !run?.released;
  const commit: Commit = {
    position: run?.records.length ?? 0,
    records: Array.from({ length: random(4) }, () => JSON.stringify(`${random(1000)}`.repeat(random(600)))),
    blobs: random(4) === 0 ? blobsOf(pick(random, contents)) : undefined,
    state: pick(random, [running, completed, undefined, undefined]),
    release: random(6) === 0,
  };

  /** Asserts that the call fails with the code `refusal`, or succeeds if that is false. `then` updates the model. */
  async function expect<T>(
    call: Promise<T>,
    refusal: string | false,
    then: (run: ModelRun, value: T) => unknown,
  ): Promise<void> {
    assert.equal(await call.then(() => false, codeOf), run ? refusal : "RUN_NOT_FOUND");
    if (run && !refusal) then(run, await call);
  }

  switch (pick(random, methods)) {
    case "create": {
      const first = { ...commit, position: 0, state: running };
      const call = store.create({ id, name: "agent", createdAt: 1 }, claim(holder), first);
      assert.equal(await call.then(() => false, codeOf), run ? "RUN_EXISTS" : false);
      if (run) return;
      const created = {
        records: [],
        state: running,
        leases: [await call],
        released: false,
        blobs: new Set<string>(),
        inbox: new Map(),
      };
      runs.set(id, created);
      return apply(created, first);
    }
    case "acquire": {
      const replacing = random(2) === 0 ? lease.fence : undefined;
      const busy = !run?.released && replacing !== last?.fence;
      return expect(store.acquire(id, claim(holder), replacing), busy && "RUN_BUSY", (run, next) => {
        assert.ok(next.fence > (last?.fence ?? 0));
        run.leases.push(next);
        run.released = false;
      });
    }
    case "append": {
      const position = random(6) === 0 ? random(commit.position + 2) : commit.position;
      const stale = !holds || position !== commit.position;
      return expect(store.append(lease, { ...commit, position }), stale && "LEASE_LOST", (run) => apply(run, commit));
    }
    case "renew":
      return expect(store.renew(lease), !holds && "LEASE_LOST", () => {});
    case "post": {
      const key = `key-${random(4)}`;
      return expect(store.post(id, key, holder), false, (run, won) => {
        assert.equal(won, !run.inbox.has(key));
        if (won) run.inbox.set(key, holder);
      });
    }
    default:
      return expect(store.remove(id), !run?.released && "RUN_BUSY", () => runs.delete(id));
  }
}

function apply(run: ModelRun, commit: Commit): void {
  run.records.push(...commit.records);
  for (const hash of commit.blobs?.keys() ?? []) run.blobs.add(hash);
  run.state = commit.state ?? run.state;
  run.released = commit.release ?? false;
}

async function compare(store: Store, run: ModelRun | undefined, id: string, random: Random): Promise<void> {
  const records = run?.records ?? [];
  const from = random(records.length + 2);
  const limit = random(12);
  const hash = hashOf(pick(random, contents));
  assert.deepEqual(await store.read(id, from, limit), records.slice(from, from + limit));
  assert.deepEqual(await store.inbox(id), run?.inbox ?? new Map());
  assert.equal((await store.blob(id, hash)) !== undefined, run?.blobs.has(hash) ?? false);
  const stored = await store.get(id);
  const held = run?.released ? undefined : run?.leases.at(-1);
  assert.deepEqual(
    [stored?.length, stored?.state, stored?.lease],
    [run?.records.length, run?.state, held && { holder: held.holder, fence: held.fence, live: true }],
  );
}
