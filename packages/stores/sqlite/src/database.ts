import { chmodSync, closeSync, existsSync, mkdirSync, openSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { storeErrors } from "@reins/core";

/** "Rein" in ASCII. */
const applicationId = 0x5265696e;
const format = 2;
const pageBytes = 4096;
/** Checking every page of a larger file would slow each start; there, damage is found when it is read. */
const largestChecked = 16 * 1024 * 1024;
/** SQLite's own wait blocks the event loop, so it is kept short and the longer wait is made of timers. */
const blockingWaitMs = 20;

/** Format 1. A new store is made as that, and upgraded. */
const schema = `
  CREATE TABLE runs (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, tenant TEXT, created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL, status TEXT NOT NULL, fence INTEGER NOT NULL, holder TEXT, expires_at INTEGER,
    state TEXT NOT NULL
  );
  CREATE INDEX runs_by_age ON runs (created_at);
  -- place is the run's key times 2^32 plus the journal's length after the commit: no second index to write.
  CREATE TABLE commits (place INTEGER PRIMARY KEY, records BLOB NOT NULL);
  CREATE TABLE blobs (run INTEGER NOT NULL, hash TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (run, hash));
  CREATE TABLE inbox (run INTEGER NOT NULL, key TEXT NOT NULL, message TEXT NOT NULL, PRIMARY KEY (run, key));
  PRAGMA application_id = ${applicationId};
  PRAGMA user_version = 1;`;

/** A query uses the index below only if it has these very words. JSON functions would throw on a damaged state. */
export const hasPending = `instr(state, '"pending":[{') > 0`;

// The default makes every unfinished run of format 1 due, also one that a process of that version is still to write.
const toFormat2 = `
  ALTER TABLE runs ADD COLUMN due_at INTEGER DEFAULT 0;
  CREATE INDEX runs_by_due_time ON runs (due_at) WHERE status IN ('running', 'suspended') AND due_at IS NOT NULL;
  ALTER TABLE runs ADD COLUMN owner TEXT;
  CREATE INDEX runs_by_owner ON runs (owner);
  CREATE INDEX runs_with_approvals ON runs (created_at) WHERE ${hasPending};
  CREATE TABLE named_values (key TEXT PRIMARY KEY, tenant TEXT, value TEXT NOT NULL, version TEXT NOT NULL) WITHOUT ROWID;
  PRAGMA user_version = 2;`;

/** Brings a store to the current format. Call it in a write transaction. */
export function upgrade(db: DatabaseSync, file: string): void {
  const found = Number(db.prepare("PRAGMA user_version").get()?.user_version);
  if (found > format) throw storeErrors.tooNew(file, found, format);
  if (found < 2) db.exec(toFormat2);
}

/** Opens the store if there is one. A missing or empty file is not one yet. */
export function openExisting(file: string, asSnapshot: boolean): DatabaseSync | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Error("it is not a file");
  const size = stats?.size;
  if (!size) return undefined;
  // SQLite takes a file of one byte for an empty one, and would overwrite it.
  if (size === 1) throw storeErrors.damaged(file, "file is not a database");
  // A writable connection would checkpoint a leftover log, and a file that is then refused must not be changed.
  const hasLog = existsSync(`${file}-wal`) || (size > pageBytes && existsSync(`${file}-journal`));
  let db = asSnapshot ? connectUnshared(file) : connect(file, hasLog);
  try {
    if (!isStore(db, file)) {
      db.close();
      return undefined;
    }
    if (size <= largestChecked && db.prepare("PRAGMA quick_check(1)").get()?.quick_check !== "ok") {
      throw storeErrors.damaged(file, "its pages are damaged");
    }
    if (asSnapshot) return db;
    if (hasLog) {
      db.close();
      db = connect(file, false);
    }
    return configure(db);
  } catch (error) {
    if (db.isOpen) db.close();
    throw error;
  }
}

/** Makes the store, unless another process gets there first. */
export function createDatabase(file: string): DatabaseSync {
  const folder = dirname(file);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A project that never ran `init` must not commit its prompts by accident. Another folder may hold the user's files.
  const gitignore = join(folder, ".gitignore");
  if (basename(folder) === ".reins" && !existsSync(gitignore)) writeFileSync(gitignore, "*\n");
  // SQLite gives its side files this mode too. Only a new file is opened, as closing one drops this process's locks.
  if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
  else if (statSync(file).mode & 0o077) chmodSync(file, 0o600);
  const db = connect(file, false);
  try {
    configure(db).exec("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
    if (!isStore(db, file)) db.exec(schema);
    upgrade(db, file);
    db.exec("COMMIT");
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/**
 * The statement that sets how many pages the log may hold, for a transaction of `count` writes. Overwriting a short log
 * syncs faster than growing a long one. But many writes would fill a short one each time, and a checkpoint syncs twice.
 */
export function logLengthFor(count: number): string {
  return `PRAGMA wal_autocheckpoint = ${count < 8 ? 64 : 400}`;
}

function configure(db: DatabaseSync): DatabaseSync {
  // On macOS a plain fsync leaves the data in the drive's cache, where a power cut loses it. Elsewhere these do nothing.
  db.exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
  db.exec("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304");
  db.exec(logLengthFor(1));
  // Zeroes what is deleted or overwritten. An append does neither.
  db.exec("PRAGMA secure_delete = ON");
  return db;
}

/** False for a database with nothing in it. Throws for one that holds something else. */
function isStore(db: DatabaseSync, file: string): boolean {
  const found = db
    .prepare(
      `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS objects
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { application_id: number; user_version: number; objects: number };
  if (found.application_id === 0 && found.user_version === 0 && found.objects === 0) return false;
  if (found.application_id !== applicationId) throw storeErrors.damaged(file, "it is another program's database");
  if (found.user_version > format) throw storeErrors.tooNew(file, found.user_version, format);
  return true;
}

function connect(file: string, readOnly: boolean): DatabaseSync {
  const { DatabaseSync } = loadSqlite();
  return new DatabaseSync(file, { readOnly, timeout: blockingWaitMs });
}

/** Reads with no lock and no `-shm` file, so it does not see what another process writes later. */
function connectUnshared(file: string): DatabaseSync {
  const url = pathToFileURL(file);
  // An immutable database is read without its log, so that will do only where there is none.
  const hasLog = existsSync(`${file}-wal`);
  url.search = hasLog ? "vfs=unix-none" : "immutable=1";
  const db = connect(url.href, true);
  // This keeps the log's index in memory.
  if (hasLog) db.exec("PRAGMA locking_mode = EXCLUSIVE");
  return db;
}

/** Some versions of Node call the module experimental as it loads. Loading is synchronous, so no other warning is lost. */
function loadSqlite(): typeof import("node:sqlite") {
  const { emitWarning } = process;
  process.emitWarning = (warning: string | Error, ...rest: unknown[]): void => {
    if (!String(warning).startsWith("SQLite is an experimental")) {
      Reflect.apply(emitWarning, process, [warning, ...rest]);
    }
  };
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}
