// The least that a journaled call can cost: `node:sqlite` committing 1 KB, with the settings of Reins's store.
import { DatabaseSync } from "node:sqlite";
import { readPage } from "./work.js";

export function reads({ size, file }) {
  const db = new DatabaseSync(file);
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 64");
  db.exec("CREATE TABLE pages (text TEXT)");
  const insert = db.prepare("INSERT INTO pages VALUES (?)");
  const start = performance.now();
  for (let page = 1; page <= size; page++) insert.run(readPage({ page }));
  const ms = performance.now() - start;
  return { ms, output: db.prepare("SELECT text FROM pages WHERE rowid = ?").get(size).text };
}
