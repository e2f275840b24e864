import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Commit, hasCode, parseOptions, ReinsError, runIdSchema, type Store } from "@reins/core";
import { openBucket, sha256 } from "./bucket.ts";
import { credentialsOf, optionsSchema, type S3Options } from "./options.ts";

const maxConcurrentRequests = 8;
const removalHolderPrefix = "removal-";
const removalLeaseMs = 60_000;

/**
 * The small blob that the store keeps to record that an object is in the bucket.
 * An upload whose commit failed has no receipt, so it is never read.
 */
function receiptFor(hash: string): [hash: string, content: Uint8Array] {
  const content = Buffer.from(`s3:${hash}`);
  return [sha256(content), content];
}

/** An id with unusual characters is hashed, so that it cannot name another run's folder. */
function folderOf(runId: string): string {
  return runIdSchema.safeParse(runId).success ? runId : `_${sha256(runId)}`;
}

async function forEachConcurrently<Item>(items: Iterable<Item>, act: (item: Item) => Promise<void>): Promise<void> {
  const pending = [...items];
  const errors: unknown[] = [];
  const work = async (): Promise<void> => {
    while (pending.length > 0 && errors.length === 0) {
      await act(pending.pop() as Item).catch((error) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: maxConcurrentRequests }, work));
  if (errors.length > 0) throw errors[0];
}

/** The same store, with its blobs in S3-compatible storage. Those that the store already holds stay readable. */
export function withS3Blobs(store: Store, options: S3Options): Store & { location: string; check(): Promise<void> } {
  const settings = parseOptions("artifacts", optionsSchema, options);
  const bucket = openBucket(settings);
  const inbox: Store["inbox"] = (runId, only) => store.inbox(runId, only);

  async function uploadBlobs<SomeCommit extends Commit>(runId: string, commit: SomeCommit): Promise<SomeCommit> {
    if (!commit.blobs?.size) return commit;
    await forEachConcurrently(commit.blobs, ([hash, content]) => bucket.put(`${folderOf(runId)}/${hash}`, content));
    return { ...commit, blobs: new Map([...commit.blobs.keys()].map(receiptFor)) };
  }

  /** The objects go first, so that a failure leaves a run to remove again. The lease keeps workers out meanwhile. */
  async function removeWithObjects(runId: string): Promise<void> {
    const lease = await store.acquire(runId, { holder: removalHolderPrefix + randomUUID(), ttlMs: removalLeaseMs });
    const folder = folderOf(runId);
    try {
      for await (const names of bucket.list(folder)) {
        await store.renew(lease);
        const hashes = names.filter((name) => /^[0-9a-f]{64}$/.test(name));
        await forEachConcurrently(hashes, (hash) => bucket.delete(`${folder}/${hash}`));
      }
    } finally {
      const run = await store.get(runId);
      await store.append(lease, { position: run?.length ?? 0, records: [], release: true });
    }
    await store.remove(runId);
  }

  return {
    location: bucket.name,
    async check() {
      await bucket.list(folderOf("")).next();
    },

    // Missing credentials stop an attempt before it starts, and not at its first blob.
    async create(run, claim, first) {
      credentialsOf(settings);
      return store.create(run, claim, await uploadBlobs(run.id, first));
    },
    async acquire(runId, claim, replacing) {
      credentialsOf(settings);
      return store.acquire(runId, claim, replacing);
    },
    append: async (lease, commit) => store.append(lease, await uploadBlobs(lease.runId, commit)),

    async blob(runId, hash) {
      const [receiptHash] = receiptFor(hash);
      const receipt = await store.blob(runId, receiptHash);
      if (!receipt) return store.blob(runId, hash);

      const key = `${folderOf(runId)}/${hash}`;
      const content = await bucket.get(key);
      if (content && sha256(content) === hash) return new Uint8Array(content);
      const fault = content ? "no longer matches its hash" : "is missing";
      throw new ReinsError("STORE_DAMAGED", `The object ${bucket.name}${key} ${fault}.`, {
        hint: "Check `artifacts.bucket` and `artifacts.prefix`, or restore the object from a backup.",
      });
    },

    async remove(runId) {
      for (;;) {
        try {
          return await removeWithObjects(runId);
        } catch (error) {
          if (!hasCode(error, "RUN_BUSY")) throw error;
          // If another removal holds the lease, wait for it: it may still fail.
          const holder = (await store.get(runId))?.lease?.holder;
          if (holder !== undefined && !holder.startsWith(removalHolderPrefix)) throw error;
          await sleep(100);
        }
      }
    },

    // Listed one by one, since a spread would miss the methods of a store that is a class instance.
    paths: () => store.paths?.() ?? [],
    renew: (lease) => store.renew(lease),
    read: (runId, from, limit) => store.read(runId, from, limit),
    get: (runId) => store.get(runId),
    list: (filter) => store.list(filter),
    post: (runId, key, message) => store.post(runId, key, message),
    inbox,
    async inboxSizes(runIds) {
      // A wrapper may have copied this method, and replaced the one that it speaks for.
      return this.inbox === inbox ? store.inboxSizes?.(runIds) : undefined;
    },
    due: store.due?.bind(store),
    getValue: store.getValue?.bind(store),
    listValues: store.listValues?.bind(store),
    setValue: store.setValue?.bind(store),
    removeValue: store.removeValue?.bind(store),
    purge: store.purge?.bind(store),
    scrub: store.scrub?.bind(store),
    watch: store.watch?.bind(store),
    close: () => store.close(),
  };
}
