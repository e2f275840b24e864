import { randomBytes, randomUUID } from "node:crypto";
import { copyFileSync, existsSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { claim, createRun, scratchFolder } from "../../../../tests/support/stores.ts";
import { createDatabase, openExisting } from "../src/database.ts";
import { sqliteStore } from "../src/index.ts";

const folder = scratchFolder();
const newFile = () => join(folder, randomUUID());

async function filled(steps = 20, file = newFile()) {
  const store = sqliteStore(file);
  const lease = await createRun(store);
  for (let step = 0; step < steps; step++) {
    const record = JSON.stringify(randomBytes(768).toString("base64"));
    await store.append(lease, { position: step * 3, records: [record, record, record], release: step === steps - 1 });
  }
  await store.close();
  return file;
}

async function sizeAfterRemoval(file) {
  const store = sqliteStore(file);
  await store.remove("a");
  const size = statSync(file).size + statSync(`${file}-wal`).size;
  await store.close();
  return size;
}

function withDatabase(file, work) {
  using db = new DatabaseSync(file);
  return work(db);
}

test("commits and checkpoints ask for the full sync that macOS needs, in a new store and in an old one", () => {
  const file = newFile();
  for (const open of [createDatabase, openExisting]) {
    using db = open(file);
    const settings = db.prepare("SELECT * FROM pragma_fullfsync, pragma_checkpoint_fullfsync, pragma_synchronous");
    expect({ ...settings.get() }).toEqual({ fullfsync: 1, checkpoint_fullfsync: 1, synchronous: 2 });
  }
});

test("reading a store that does not exist creates nothing", async () => {
  const file = join(newFile(), "reins.db");
  const store = sqliteStore(file);
  await Promise.all([store.list(), store.get("a"), store.read("a"), store.inbox("a"), store.blob("a", "0")]);
  await expect(store.post("a", "key", "")).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  expect(existsSync(dirname(file))).toBe(false);
});

test("the store is private, even when made in an empty file that was not", async () => {
  const fresh = join(newFile(), "reins.db");
  const empty = newFile();
  writeFileSync(empty, "", { mode: 0o644 });
  for (const file of [fresh, empty]) {
    const store = sqliteStore(file);
    await createRun(store);
    for (const suffix of ["", "-wal", "-shm"]) expect(statSync(file + suffix).mode & 0o777).toBe(0o600);
    await store.close();
  }
  expect(statSync(dirname(fresh)).mode & 0o777).toBe(0o700);
});

test("an output that recurs in its commit is stored about once, and removal gives the space back", async () => {
  const file = await filled(400);
  expect(statSync(file).size).toBeLessThan(400 * 1024 * 1.5);
  expect(await sizeAfterRemoval(file)).toBe(await sizeAfterRemoval(await filled(1)));
});

test("a short lock is waited out, and a long one makes the store unavailable without stopping reads", async () => {
  const file = await filled(1);
  const store = sqliteStore(file);
  using other = new DatabaseSync(file);
  other.exec("BEGIN IMMEDIATE");
  await expect(store.acquire("a", claim)).rejects.toMatchObject({
    code: "STORE_UNAVAILABLE",
    message: expect.stringContaining("locked"),
  });
  expect(await store.read("a")).toHaveLength(3);
  setTimeout(() => other.exec("COMMIT"), 100);
  expect((await store.acquire("a", claim)).fence).toBe(2);
  await store.close();
});

test("a folder in place of the file is named as the problem", async () => {
  await expect(sqliteStore(folder).list()).rejects.toThrow(`${folder} is unavailable: it is not a file`);
});

function overwrite(file, offset, bytes) {
  const content = readFileSync(file);
  content.set(bytes, offset);
  writeFileSync(file, content);
}

const spoilers = {
  "a text file": ["STORE_DAMAGED", (file) => writeFileSync(file, "notes\n".repeat(100))],
  "a file of one byte": ["STORE_DAMAGED", (file) => writeFileSync(file, "\n")],
  "a truncated store": ["STORE_DAMAGED", (file) => truncateSync(file, statSync(file).size - 8192)],
  "a store with a ruined page": [
    "STORE_DAMAGED",
    (file) => overwrite(file, statSync(file).size - 4096, Buffer.alloc(4096, 7)),
  ],
  "a store with an altered record": [
    "STORE_DAMAGED",
    (file) => overwrite(file, statSync(file).size - 100, Buffer.alloc(8)),
  ],
  "a store without a table": ["STORE_DAMAGED", (file) => withDatabase(file, (db) => db.exec("DROP TABLE commits"))],
  "a newer store": ["STORE_TOO_NEW", (file) => withDatabase(file, (db) => db.exec("PRAGMA user_version = 3"))],
  "another program's database": [
    "STORE_DAMAGED",
    (file) => {
      truncateSync(file);
      withDatabase(file, (db) => db.exec("CREATE TABLE notes (text)"));
    },
  ],
  "another program's database with a leftover log": [
    "STORE_DAMAGED",
    (file) => {
      const original = newFile();
      withDatabase(original, (db) => {
        db.exec("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)");
        for (const suffix of ["", "-wal"]) copyFileSync(original + suffix, file + suffix);
      });
    },
  ],
};

test.each(Object.keys(spoilers))("%s is refused and left untouched", async (name) => {
  const [code, spoil] = spoilers[name];
  const file = await filled();
  spoil(file);
  const before = readFileSync(file);
  const store = sqliteStore(file);
  for (const call of [() => store.acquire("a", claim), () => store.read("a"), () => createRun(store, {}, "b")]) {
    await expect(call()).rejects.toMatchObject({ code, message: expect.stringContaining(file) });
  }
  await store.close();
  expect(readFileSync(file).equals(before)).toBe(true);
});

test("a commit missing from the middle of a journal is noticed", async () => {
  const file = await filled();
  withDatabase(file, (db) => db.exec("DELETE FROM commits WHERE place = (1 << 32) + 9"));
  const store = sqliteStore(file);
  await expect(store.read("a")).rejects.toThrow("record 6 of run a is damaged or missing");
  await store.close();
});
