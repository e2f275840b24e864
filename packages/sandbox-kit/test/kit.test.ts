import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { endingWithHost, outputBuffer, runProcess, withScratch } from "../src/index.ts";

test("a step that fills its scratch folder is stopped while it runs, and the folder goes", async () => {
  let used = "";
  const fill = async (cwd, _temporary, _held, signal) => {
    used = cwd;
    const argv = endingWithHost(["/bin/sh", "-c", "head -c 3000000 /dev/urandom >big; sleep 600"]);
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

test("whatever control characters a stream holds, what is kept is its start and end, and fits as JSON", () => {
  const random = seeded(46);
  const mebibyte = 2 ** 20;
  for (let round = 0; round < 12; round++) {
    const pieces = Array.from({ length: 1 + random.below(8) }, () =>
      random.pick(["\0", "a", "b"]).repeat(random.below(mebibyte)),
    );
    const whole = pieces.join("");
    const maxBytes = random.pick([1, 2, 7]) * mebibyte;
    const room = Math.max(maxBytes, 6 * mebibyte);
    const buffer = outputBuffer(maxBytes);
    for (const piece of pieces) buffer.add(Buffer.from(piece));

    const { text, truncated } = buffer.read();

    const [start, leftOut = 0, end = ""] = text.split(/\n\[(\d+) bytes left out\]\n/);
    expect(truncated).toBe(whole.length > maxBytes || JSON.stringify(whole).length - 2 > room);
    expect(whole.startsWith(start) && whole.endsWith(end)).toBe(true);
    expect(start.length + Number(leftOut) + end.length).toBe(whole.length);
    expect(JSON.stringify(start + end).length - 2).toBeLessThanOrEqual(room);
  }
});
