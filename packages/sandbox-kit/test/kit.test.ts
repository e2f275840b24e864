import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { outputBuffer, runProcess, tether, withScratch } from "../src/index.ts";

test("a step that fills its scratch folder is stopped while it runs, and the folder goes", async () => {
  let used = "";
  const fill = async (cwd, _temporary, _held, signal) => {
    used = cwd;
    const argv = tether(["/bin/sh", "-c", "head -c 3000000 /dev/urandom >big; sleep 600"]);
    return (await runProcess({ argv, cwd, env: {}, signal, timeoutMs: 600_000, maxOutputBytes: 100 })).result;
  };
  await expect(withScratch({ files: [], maxFiles: 1, maxBytes: 10 }, fill, 1_000_000)).rejects.toMatchObject({
    code: "OUTPUT_LIMIT",
    message: expect.stringContaining("of disk"),
  });
  expect(existsSync(used)).toBe(false);
});

test.each([1, 3, 7, 100])("output in chunks of %i bytes keeps its start and end, in whole characters", (size) => {
  const bytes = Buffer.from(`${"é".repeat(20)}!!`);
  const read = (limit) => {
    const buffer = outputBuffer(limit);
    for (let at = 0; at < bytes.length; at += size) buffer.add(bytes.subarray(at, at + size));
    return buffer.read();
  };
  expect(read(42)).toEqual({ text: bytes.toString(), truncated: false });
  expect(read(10)).toEqual({ text: "éé\n[32 bytes left out]\né!!", truncated: true });
});
