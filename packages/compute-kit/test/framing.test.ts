import * as fc from "fast-check";
import { expect, test } from "vitest";
import { frame, readFrames, readRequests } from "../src/index.ts";

const token = "0123456789abcdef";
const seeded = { seed: 7, numRuns: 300 };
const text = fc.string({ unit: "binary", maxLength: 600, size: "max" });
const message = fc.oneof(
  fc.record({ type: fc.constant("recorded"), seq: fc.nat() }),
  text.map((text) => ({ type: "delta", event: { type: "text.delta", runId: "r", time: "t", text } })),
  fc.constant({ type: "done" }),
);
const noise = fc.oneof(
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  fc
    .constantFrom('{"type":"done"}\n', '\n@fedcba9876543210.{"type":"done"}\n', "@", "\r")
    .map((line) => Buffer.from(line)),
);

function* cut(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
const read = (chunks, noise = () => {}) => Array.fromAsync(readFrames(token, chunks, noise));

test("messages arrive whole, whatever is printed between their pieces and however the stream is cut", async () => {
  const property = fc.asyncProperty(
    fc.array(message),
    fc.array(noise, { minLength: 1 }),
    fc.integer({ min: 1, max: 900 }),
    async (messages, noises, size) => {
      const pieces = messages.flatMap((each) => frame(token, each)).map((piece) => Buffer.from(piece));
      for (const piece of pieces) expect(piece.length).toBeLessThanOrEqual(512);
      const bytes = Buffer.concat(pieces.flatMap((piece, at) => [noises[at % noises.length], piece]));
      expect(await read(cut(bytes, size))).toEqual(messages);
    },
  );
  await fc.assert(property, seeded);
});

test("any input gives known messages or a protocol error, and nothing else", async () => {
  const types = ["job", "answer", "recorded", "delta", "ask", "error", "done"];
  const shaped = fc.tuple(
    fc.constantFrom(...types, "constructor", "__proto__"),
    fc.dictionary(fc.constantFrom("seq", "event", "job", "error", "approvalId"), fc.jsonValue()),
  );
  const line = fc.oneof(
    text,
    fc.json(),
    shaped.map(([type, fields]) => JSON.stringify({ type, ...fields })),
  );
  // Of the others, each needs a field that is never generated, or one with members that are not.
  const isWhole = ({ type, seq, approvalId }) =>
    type === "done" ||
    (type === "recorded" && Number.isInteger(seq)) ||
    (["ask", "answer"].includes(type) && typeof approvalId === "string");
  const property = fc.asyncProperty(line, async (line) => {
    for (const open of [
      () => read([Buffer.from(`@${token}.${line}`)]),
      () => Array.fromAsync(readRequests([Buffer.from(line)])),
    ]) {
      await open().then(
        (found) => expect(found.filter((each) => !isWhole(each))).toEqual([]),
        (error) => expect(error.code).toBe("PROTOCOL_ERROR"),
      );
    }
  });
  await fc.assert(property, { ...seeded, numRuns: 1000 });
});

test("a newer peer's messages and fields are passed over, and other output is passed on", async () => {
  const lines = [];
  const output = `@${token}.{"type":"later"}\nhello\n@${token}.{"type":"done","extra":1}\n`;
  expect(await read([Buffer.from(output)], (line) => lines.push(line))).toEqual([{ type: "done" }]);
  expect(lines).toEqual(["hello"]);
});

test("an endless message is refused, and an endless line of noise is cut", async () => {
  function* endless() {
    for (;;) yield Buffer.from(`@${token}+${"x".repeat(400)}\n`);
  }
  await expect(read(endless())).rejects.toThrow("longer than 1 MiB");

  const lengths = [];
  const flood = [...Array(200).fill(Buffer.alloc(65_536, "x")), Buffer.from(frame(token, { type: "done" })[0])];
  expect(await read(flood, (line) => lengths.push(line.length))).toEqual([{ type: "done" }]);
  expect(lengths).toEqual([2 ** 20 + 1]);
});

test("a request of 1 MiB is read, and a longer one is refused without waiting for its end", async () => {
  const answer = { type: "answer", approvalId: "a" };
  const padded = (length) => Buffer.from(JSON.stringify(answer).padEnd(length));
  function* neverEnding() {
    yield* cut(padded(2 ** 20 + 1), 65_536);
    throw new Error("It read on past the limit.");
  }

  expect(await Array.fromAsync(readRequests(cut(padded(2 ** 20), 65_536)))).toEqual([answer]);
  await expect(Array.fromAsync(readRequests(neverEnding()))).rejects.toThrow("longer than 1 MiB");
});
