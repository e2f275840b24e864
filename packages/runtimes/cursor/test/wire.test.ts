import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { encodeEnvelope, readEnvelopes } from "../src/envelopes.ts";
import { allowedExecutors } from "../src/executors.ts";
import { filterMessage } from "../src/filter.ts";
import { decodeFields, encodeFields } from "../src/protobuf.ts";

const runs = { seed: 1, numRuns: 500 };
const bytes = (length = {}) => fc.uint8Array(length).map((array) => Buffer.from(array));
const fieldOf = (number) =>
  fc.oneof(
    fc.record({ number, type: fc.constant("varint"), value: fc.bigInt(0n, 2n ** 64n - 1n) }),
    fc.record({ number, type: fc.constant("bytes"), value: bytes() }),
    fc.record({ number, type: fc.constant("fixed32"), value: bytes({ minLength: 4, maxLength: 4 }) }),
    fc.record({ number, type: fc.constant("fixed64"), value: bytes({ minLength: 8, maxLength: 8 }) }),
  );
const nested = (number, fields) => ({ number, type: "bytes", value: encodeFields(fields) });
const envelopesIn = (chunks) => Array.fromAsync(readEnvelopes(Readable.from(chunks)));

test("fields come back as they were written", async () => {
  expect(decodeFields(Buffer.from("08960112026869", "hex"))).toEqual([
    { number: 1, type: "varint", value: 150n },
    { number: 2, type: "bytes", value: Buffer.from("hi") },
  ]);
  const fields = fc.array(fieldOf(fc.integer({ min: 1, max: 2 ** 29 - 1 })));
  await fc.assert(
    fc.property(fields, (written) => void expect(decodeFields(encodeFields(written))).toEqual(written)),
    runs,
  );
});

test.each([
  ["a length past the end", "1205ff"],
  ["a group", "1314"],
  ["field zero", "0001"],
  ["a number that a 32-bit decoder would read as field 2", "928080801000"],
  ["a number of eleven bytes", "08ffffffffffffffffffff01"],
])("%s is refused", (_name, hex) => {
  expect(() => decodeFields(Buffer.from(hex, "hex"))).toThrow();
});

test("envelopes are the same wherever the stream is split", async () => {
  const envelopes = fc.array(fc.record({ isLast: fc.boolean(), data: bytes() }));
  await fc.assert(
    fc.asyncProperty(envelopes, fc.integer({ min: 1, max: 20 }), async (written, size) => {
      const stream = Buffer.concat(written.map(encodeEnvelope));
      const chunks = [];
      for (let start = 0; start < stream.length; start += size) chunks.push(stream.subarray(start, start + size));
      expect(await envelopesIn(chunks)).toEqual(written);
    }),
    runs,
  );
});

test("a compressed envelope is opened, and one that claims gigabytes is refused", async () => {
  const compressed = encodeEnvelope({ isLast: false, data: gzipSync("inside") });
  compressed[0] = 1;

  expect(await envelopesIn([compressed])).toEqual([{ isLast: false, data: Buffer.from("inside") }]);
  await expect(envelopesIn([Buffer.from("00ffffffff", "hex")])).rejects.toThrow("64 MB");
});

test("whatever executions a message holds, the SDK gets ids and at most one allowed executor, last", async () => {
  const execution = fc.array(fieldOf(fc.oneof(fc.integer({ min: 1, max: 70 }), fc.constantFrom(1, 2, 11, 15))));
  await fc.assert(
    fc.property(fc.array(execution, { minLength: 1 }), (executions) => {
      const { forward, refused } = filterMessage(encodeFields(executions.map((fields) => nested(2, fields))));

      const outer = decodeFields(forward);
      expect(outer).toHaveLength(1);
      const inner = decodeFields(outer[0].value);
      if (!refused) expect(allowedExecutors.has(inner.pop().number)).toBe(true);
      for (const { number, type } of inner) expect(["1 varint", "15 bytes"]).toContain(`${number} ${type}`);
    }),
    runs,
  );
});

test("an execution cannot ride along with an update, and a kind of message that is not known is dropped", () => {
  const command = nested(2, [nested(2, [])]);
  const update = nested(1, [nested(13, [])]);

  expect(filterMessage(encodeFields([command, update]))).toEqual({ forward: encodeFields([update]) });
  expect(filterMessage(encodeFields([nested(99, [])]))).toEqual({});
  expect(() => filterMessage(encodeFields([{ number: 2, type: "varint", value: 4n }]))).toThrow();
});
