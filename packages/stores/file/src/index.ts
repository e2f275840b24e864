import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import {
  type Claim,
  type Commit,
  dueTimeOf,
  type Lease,
  messageOf,
  ReinsError,
  type Store,
  type StoredRun,
  storeErrors,
} from "@reins/core";
import { addMarker, isStale, markersUntil, parseMarker, removeMarker } from "./due-index.ts";
import {
  additionsFolder,
  clearFolder,
  failedWith,
  folderOf,
  journalIn,
  makeFolder,
  publishFolder,
  readBlob,
  refuseNewerFormat,
  runFolders,
  runsFolder,
  sweepDrafts,
  writeBlobs,
} from "./folders.ts";
import {
  type Change,
  firstFrame,
  type Journal,
  type LeaseState,
  propose,
  readRecords,
  refresh,
  unreadJournal,
} from "./journal.ts";
import { valueFiles } from "./values.ts";

/** A journal that has left the cache is read again from its file. */
const maxCachedJournals = 4096;

/** A store in plain files under `dir`, which processes on one machine can share. The first run creates the folder. */
export function fileStore(dir: string): Store {
  const root = resolve(dir);
  const runs = runsFolder(root);
  const dueIndex = join(additionsFolder(root), "due");
  /** Exists once the runs of format 1 are in the index. */
  const indexed = join(additionsFolder(root), "indexed");
  const values = valueFiles(additionsFolder(root));
  const cache = new Map<string, Journal>();

  /** The folder's journal, up to date, even if it ends in its own removal. */
  function load(folder: string): Journal | undefined {
    const known = cache.get(folder);
    // Deleted and set again below, so that the map's first key is the least recently used.
    cache.delete(folder);
    const file = known && !known.removed ? known.file : journalIn(folder);
    if (!file) return undefined;
    const journal = known?.file === file ? known : unreadJournal(file);
    try {
      refresh(journal);
    } catch (error) {
      if (failedWith(error, "ENOENT") && journalIn(folder) !== file) return load(folder);
      throw error;
    }
    cache.set(folder, journal);
    if (cache.size > maxCachedJournals) cache.delete(cache.keys().next().value ?? folder);
    return journal;
  }

  function find(runId: string): Journal | undefined {
    const journal = load(folderOf(runs, runId));
    return journal?.removed ? undefined : journal;
  }

  async function withStoreErrors<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      if (cache.size === 0) refuseNewerFormat(root);
      return await work();
    } catch (error) {
      if (ReinsError.is(error)) throw error;
      if (failedWith(error, "EROFS")) {
        throw storeErrors.unavailable(
          root,
          "it is read-only",
          "To change it, copy its folder to a disk that you may write.",
        );
      }
      const hint =
        "Check that the path names a folder that you may write and that the disk has room. Then try again, or resume the run if it had started.";
      throw storeErrors.unavailable(root, messageOf(error), hint);
    }
  }

  /** Runs `work` on the run's journal, and starts over if another process removes that journal meanwhile. */
  function withJournal<T>(runId: string, work: (journal: Journal) => T | Promise<T>, missing: () => T): Promise<T> {
    return withStoreErrors(async () => {
      for (let journal = find(runId); journal; journal = find(runId)) {
        try {
          return await work(journal);
        } catch (error) {
          const vanished = failedWith(error, "ENOENT", "STORE_DAMAGED") && find(runId)?.file !== journal.file;
          if (!vanished) throw error;
        }
      }
      return missing();
    });
  }

  /** Gives the run a new marker if the change moves its due time. */
  function withMarker(journal: Journal, change: Change): Change | Promise<Change> {
    const state = (change.summary ?? journal.summary)?.state;
    const has = (key: string): boolean => key === change.post?.key || journal.inbox.has(key);
    const exact = state && !change.removed ? dueTimeOf(state, { has }) : undefined;
    const time = exact && Math.ceil(exact);
    if (time === (journal.marker ? parseMarker(journal.marker).time : undefined)) return change;
    if (time === undefined) return { ...change, marker: "" };
    return addMarker(dueIndex, dirname(journal.file), journal.entries, time).then((marker) => ({ ...change, marker }));
  }

  /** Any change to a run of format 1 gives it its marker, so an empty one will do. */
  async function indexEarlierRuns(): Promise<void> {
    if (existsSync(indexed) || !existsSync(runs)) return;
    for (const folder of runFolders(runs)) {
      const run = summarize(load(folder));
      if (!run || dueTimeOf(run.state) === undefined) continue;
      await change(run.id, ({ marker }) => (marker === undefined ? {} : undefined)).catch((error) => {
        if (!failedWith(error, "RUN_NOT_FOUND")) throw error;
      });
    }
    await makeFolder(indexed);
  }

  /** `decide` may be called again, when another process changed the run first. */
  function change(
    runId: string,
    decide: (journal: Journal) => Change | undefined,
    blobs?: Commit["blobs"],
  ): Promise<boolean> {
    const missing = (): never => {
      throw storeErrors.runNotFound(runId);
    };
    async function record(journal: Journal): Promise<boolean> {
      const unwritten = [...(blobs ?? [])].filter(([hash]) => !journal.blobs.has(hash));
      if (unwritten.length > 0 && decide(journal)) await writeBlobs(journal.file, unwritten);
      let replaced: string | undefined;
      const isChanged = await propose(
        journal,
        (latest) => (latest.removed ? missing() : decide(latest)),
        (decided) => {
          const marked = withMarker(journal, decided);
          replaced = marked === decided ? undefined : journal.marker;
          return marked;
        },
      );
      if (isChanged && replaced) await removeMarker(dueIndex, replaced);
      return isChanged;
    }
    return withJournal(runId, record, missing);
  }

  return {
    paths: () => [root],
    create: (run, claim, first) =>
      withStoreErrors(async () => {
        const folder = folderOf(runs, run.id);
        const tenure = leaseStateOf(claim, 1);
        const created = { run, tenure, ...changeOf(first, run.id, { tenure, length: 0 }) };
        let frame: Buffer;
        do {
          const former = load(folder);
          if (former && !former.removed) throw storeErrors.runExists(run.id);
          await clearFolder(folder, former?.file);
          frame = firstFrame(await withMarker(unreadJournal(join(folder, "new")), created));
        } while (!(await publishFolder(folder, frame, first.blobs)));
        return { runId: run.id, holder: claim.holder, ttlMs: claim.ttlMs, fence: 1 };
      }),
    async acquire(runId, claim, replacing) {
      let fence = 0;
      await change(runId, ({ tenure }) => {
        if (isLive(tenure) && tenure.fence !== replacing) throw storeErrors.runBusy(runId);
        fence = tenure.fence + 1;
        return { tenure: leaseStateOf(claim, fence) };
      });
      return { runId, holder: claim.holder, ttlMs: claim.ttlMs, fence };
    },
    async append(lease, commit) {
      await change(lease.runId, (journal) => changeOf(commit, lease.runId, heldBy(lease, journal)), commit.blobs);
    },
    async renew(lease) {
      await change(lease.runId, (journal) => ({ tenure: leaseStateOf(lease, heldBy(lease, journal).tenure.fence) }));
    },
    read: (runId, from = 0, limit = Infinity) =>
      withJournal(
        runId,
        (journal) => readRecords(journal, from, limit),
        () => [],
      ),
    blob: (runId, hash) =>
      withJournal(
        runId,
        (journal) => blobIn(journal, hash),
        () => undefined,
      ),
    get: (runId) => withStoreErrors(() => summarize(find(runId))),
    list: ({ status, tenant, owner, updatedBefore = Infinity, limit } = {}) =>
      withStoreErrors(() =>
        runFolders(runs)
          .flatMap((folder) => summarize(load(folder)) ?? [])
          .filter((run) => (status?.includes(run.state.status) ?? true) && run.updatedAt < updatedBefore)
          .filter((run) => tenant === undefined || run.tenant === tenant)
          .filter((run) => owner === undefined || (run.owner ?? owner) === owner)
          .sort((a, b) => b.createdAt - a.createdAt)
          .slice(0, limit),
      ),
    due: ({ now, tenant, limit = Infinity }) =>
      withStoreErrors(async () => {
        await indexEarlierRuns();
        const found = new Map<string, StoredRun>();
        for (const marker of markersUntil(dueIndex, now)) {
          if (found.size >= limit) break;
          const journal = load(join(runs, marker.folder));
          const run = journal?.marker === marker.name ? summarize(journal) : undefined;
          if (run && (tenant === undefined || run.tenant === tenant)) found.set(run.id, run);
          if (isStale(dueIndex, marker, journal)) await removeMarker(dueIndex, marker.name);
        }
        return [...found.values()];
      }),
    post: (runId, key, message) =>
      change(runId, ({ inbox }) => (inbox.has(key) ? undefined : { post: { key, message } })),
    inbox: (runId) => withStoreErrors(() => new Map(find(runId)?.inbox)),
    async remove(runId) {
      let removed: string | undefined;
      await change(runId, ({ tenure, file }) => {
        if (isLive(tenure)) throw storeErrors.runBusy(runId);
        removed = file;
        return { removed: true };
      });
      await withStoreErrors(() => clearFolder(folderOf(runs, runId), removed).then(() => sweepDrafts(runs)));
    },
    getValue: (key) => withStoreErrors(() => values.get(key)),
    async listValues({ prefix = "", tenant } = {}) {
      const all = await withStoreErrors(values.all);
      return all.filter((value) => value.key.startsWith(prefix) && (tenant === undefined || value.tenant === tenant));
    },
    setValue: (value, expected) => withStoreErrors(() => values.set(value, expected)),
    removeValue: (key, expected) => withStoreErrors(() => values.remove(key, expected)),
    // A process that died in the middle of a removal left the run's files behind.
    purge: () =>
      withStoreErrors(async () => {
        for (const folder of runFolders(runs)) {
          const journal = load(folder);
          if (!journal || journal.removed) await clearFolder(folder, journal?.file);
        }
        await values.sweep();
      }),
    close: async () => cache.clear(),
  };
}

function isLive({ held }: LeaseState): boolean {
  return held !== undefined && held.expiresAt > Date.now();
}

function leaseStateOf({ holder, ttlMs }: Claim, fence: number): LeaseState {
  return { fence, held: { holder, expiresAt: Date.now() + ttlMs } };
}

/** Returns the journal, or throws if `lease` is no longer its lease. */
function heldBy(lease: Lease, journal: Journal): Journal {
  const { fence, held } = journal.tenure;
  if (fence !== lease.fence || held?.holder !== lease.holder) throw storeErrors.leaseLost(lease.runId);
  return journal;
}

function changeOf(commit: Commit, runId: string, { tenure, length }: Pick<Journal, "tenure" | "length">): Change {
  if (commit.position !== length) throw storeErrors.leaseLost(runId);
  if (commit.records.some((record) => record.includes("\n"))) throw storeErrors.notOneLine();
  return {
    records: commit.records,
    ...(commit.blobs && { blobs: [...commit.blobs.keys()] }),
    ...(commit.state && { summary: { state: commit.state, updatedAt: Date.now() } }),
    ...(commit.release && { tenure: { fence: tenure.fence } }),
  };
}

async function blobIn(journal: Journal, hash: string): Promise<Uint8Array | undefined> {
  if (!journal.blobs.has(hash)) return undefined;
  const content = await readBlob(journal.file, hash);
  if (!content) throw storeErrors.damaged(journal.file, `its blob ${hash} is missing or altered`);
  return content;
}

function summarize(journal: Journal | undefined): StoredRun | undefined {
  if (!journal?.run || !journal.summary || journal.removed) return undefined;
  const { run, summary, length, tenure } = journal;
  const lease = tenure.held && { lease: { holder: tenure.held.holder, fence: tenure.fence, live: isLive(tenure) } };
  return { ...run, ...structuredClone(summary), length, ...lease };
}
