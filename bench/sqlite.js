// The least that a commit can cost: `node:sqlite` inserting one row, with the settings of Reins's store.
import { DatabaseSync } from "node:sqlite";
import { readPage } from "./work.js";

/** Commits each value by itself. Gives the time that took, and the last value as it was stored. */
export function commitEach(file, values) {
  const db = new DatabaseSync(file);
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 64");
  db.exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
  db.exec("CREATE TABLE commits (value)");
  const insert = db.prepare("INSERT INTO commits VALUES (?)");
  const start = performance.now();
  for (const value of values) insert.run(value);
  const ms = performance.now() - start;
  const last = db.prepare("SELECT value FROM commits WHERE rowid = ?").get(values.length).value;
  db.close();
  return { ms, last };
}

export function reads({ size, file }) {
  const pages = Array.from({ length: size }, (_, at) => readPage({ page: at + 1 }));
  const { ms, last } = commitEach(file, pages);
  return { ms, output: last };
}
