import { createHash, randomUUID } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { claim, createRun, scratchFolder } from "../../../../tests/support/stores.ts";
import { fileStore } from "../src/index.ts";

const folder = scratchFolder();
const newDir = () => join(folder, randomUUID());
const pathsIn = (dir) => readdirSync(dir, { recursive: true }).map((name) => join(dir, name));
const damaged = { code: "STORE_DAMAGED" };
const content = Buffer.from("a blob");
const hash = createHash("sha256").update(content).digest("hex");
const blobs = new Map([[hash, content]]);

/** A run of five commits of two records, and the file's size after each. */
async function filled() {
  const dir = newDir();
  const store = fileStore(dir);
  const records = Array.from({ length: 10 }, (_, at) => JSON.stringify(`é🐎 ${at}`));
  const lease = await createRun(store, { records: records.slice(0, 2), blobs });
  const file = pathsIn(dir).find((path) => path.endsWith(".journal"));
  const ends = [statSync(file).size];
  for (let position = 2; position < 10; position += 2) {
    await store.append(lease, { position, records: records.slice(position, position + 2) });
    ends.push(statSync(file).size);
  }
  return { dir, file, lease, records, ends, bytes: readFileSync(file) };
}

test("reading a store that does not exist creates nothing", async () => {
  const dir = newDir();
  const store = fileStore(dir);
  await Promise.all([store.list(), store.get("a"), store.read("a"), store.inbox("a"), store.blob("a", hash)]);
  await expect(store.post("a", "key", "")).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  expect(existsSync(dir)).toBe(false);
});

test("files are private, and their names differ on a disk that folds case", async () => {
  const dir = newDir();
  for (const id of ["run", "RUN", "../é"]) await createRun(fileStore(dir), { blobs }, id);
  for (const path of [dir, ...pathsIn(dir)]) expect(statSync(path).mode & 0o077).toBe(0);
  expect(readdirSync(join(dir, "runs-v1"))).toEqual(Array(3).fill(expect.stringMatching(/^[a-z0-9_]+$/)));
});

test("writes torn anywhere, again and again, lose only themselves", async () => {
  const { dir, file, lease, records, ends, bytes } = await filled();
  const tear = fc.record({ keep: fc.nat(), zeros: fc.constantFrom(0, 1, 512) });
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: ends[0], max: bytes.length }),
      fc.array(tear, { maxLength: 3 }),
      async (cut, tears) => {
        writeFileSync(file, bytes.subarray(0, cut));
        const expected = records.slice(0, 2 * ends.filter((end) => end <= cut).length);
        for (const { keep, zeros } of tears) {
          const before = readFileSync(file).length;
          await fileStore(dir).append(lease, { position: expected.length, records: ['"torn"'] });
          const after = readFileSync(file);
          writeFileSync(
            file,
            Buffer.concat([after.subarray(0, before + (keep % (after.length - before))), Buffer.alloc(zeros)]),
          );
        }
        const store = fileStore(dir);
        expect(await store.read("a")).toEqual(expected);
        await store.append(lease, { position: expected.length, records: ["0"] });
        expect(await fileStore(dir).read("a")).toEqual([...expected, "0"]);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test("a last write whose end reached the disk without its start is dropped", async () => {
  const { dir, file, lease, records, ends, bytes } = await filled();
  writeFileSync(file, bytes.fill(0, ends[3], ends[3] + 20));
  await fileStore(dir).append(lease, { position: 8, records: ["0"] });
  expect(await fileStore(dir).read("a")).toEqual([...records.slice(0, 8), "0"]);
});

test("a flipped bit anywhere but the final line break is refused", async () => {
  const { dir, file, bytes } = await filled();
  for (let at = 0; at < bytes.length - 1; at++) {
    writeFileSync(file, bytes.with(at, bytes[at] ^ (1 << (at % 8))));
    await expect(fileStore(dir).get("a"), `byte ${at}`).rejects.toMatchObject(damaged);
  }
});

test("bytes cut, zeroed or overwritten before the last commit are refused, and the file is left untouched", async () => {
  const { dir, file, lease, ends, bytes } = await filled();
  const place = fc.nat(ends[3] - 1);
  const filler = fc.oneof(
    fc.uint8Array(),
    fc.nat(40).map((length) => new Uint8Array(length)),
  );
  await fc.assert(
    fc.asyncProperty(place, place, filler, async (a, b, inserted) => {
      const spoilt = Buffer.concat([bytes.subarray(0, Math.min(a, b)), inserted, bytes.subarray(Math.max(a, b) + 1)]);
      fc.pre(!spoilt.equals(bytes));
      writeFileSync(file, spoilt);
      const store = fileStore(dir);
      const calls = [
        store.read("a"),
        store.acquire("a", claim, 1),
        store.renew(lease),
        store.remove("a"),
        createRun(store),
      ];
      await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject(damaged)));
      expect(readFileSync(file).equals(spoilt)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("an entry that a paused worker writes after a takeover is void", async () => {
  const { dir, file, records, ends, bytes } = await filled();
  writeFileSync(file, bytes.subarray(0, ends[3]));
  const store = fileStore(dir);
  const lease = await store.acquire("a", claim, 1);
  appendFileSync(file, bytes.subarray(ends[3]));
  await store.append(lease, { position: 8, records: ["0"] });
  expect(await fileStore(dir).read("a")).toEqual([...records.slice(0, 8), "0"]);
});

test("an altered or missing blob is refused", async () => {
  const { dir, file } = await filled();
  for (const spoil of [(path) => writeFileSync(path, "other"), rmSync]) {
    spoil(`${file}.${hash}`);
    await expect(fileStore(dir).blob("a", hash)).rejects.toMatchObject(damaged);
  }
});

test("a blob's key cannot name another file", async () => {
  const refused = createRun(fileStore(newDir()), { blobs: new Map([["/../../x", content]]) });
  await expect(refused).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("a newer format is refused", async () => {
  const dir = newDir();
  mkdirSync(join(dir, "runs-v3"), { recursive: true });
  await expect(createRun(fileStore(dir))).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
  expect(readdirSync(dir)).toEqual(["runs-v3"]);
});

test("what a crash during creation or removal left behind is cleared", async () => {
  const { dir, file } = await filled();
  const runs = dirname(dirname(file));
  rmSync(file);
  mkdirSync(join(runs, ".draft-1-abandoned"));
  const store = fileStore(dir);
  await createRun(store, { release: true });
  await store.remove("a");
  expect(readdirSync(runs)).toEqual([]);
});
