import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { mismatch } from "../../engine/src/language/json-schema.ts";
import { readBlock } from "../src/content.ts";
import { messageReader } from "../src/message-reader.ts";
import { usableSchema } from "../src/schema.ts";

const scalars = [null, true, false, 0, 2, "", "a", "string", "object", "any", "(?P<x>a)", "\\_", "#/$defs/gone"];
const keywords =
  "type properties items required pattern enum anyOf oneOf allOf not if then additionalProperties patternProperties minimum $ref a".split(
    " ",
  );

function anyJson(random, keys, depth = 0) {
  const child = () => anyJson(random, keys, depth + 1);
  const shape = depth === 0 ? 3 : depth > 3 ? 0 : random.below(4);
  if (shape === 0) return random.pick(scalars);
  if (shape === 1) return random.some(2, child);
  return Object.fromEntries(random.some(4, () => [random.pick(keys), child()]));
}

test("whatever a server gives as a schema, what is kept can be applied, and has nothing more to drop", async () => {
  const random = seeded(17);
  for (let round = 0; round < 1000; round++) {
    const { schema } = usableSchema(anyJson(random, keywords));
    for (const value of [{ a: "a", type: [1] }, ["a"], "a", 1]) await mismatch(schema, value);
    expect(usableSchema(schema)).toEqual({ schema, dropped: [] });
  }
});

test.each([
  {
    $schema: "http://json-schema.org/draft-04/schema#",
    properties: { n: { minimum: 0, exclusiveMinimum: true }, pair: { items: [{ type: "string" }, {}] } },
  },
  {
    $schema: "http://json-schema.org/draft-07/schema#",
    definitions: { "a b/c": { type: ["string", "null"], default: null } },
    properties: { type: { $ref: "#/definitions/a%20b~1c" }, child: { $ref: "#" }, pattern: true },
  },
])("a valid schema of $$schema is kept whole", (schema) => {
  expect(usableSchema(schema)).toEqual({ schema, dropped: [] });
});

test.each([
  [{ oneOf: [{ $ref: "#/gone" }, { $ref: "other.json" }] }, {}],
  [{ not: { pattern: "(?i)x" } }, "a"],
  [{ patternProperties: { "^\\_": {} }, additionalProperties: false }, { _a: 1 }],
  [{ $defs: { a: { $ref: "#/$defs/a" } }, $ref: "#/$defs/a" }, 1],
])("dropping a part of %j refuses no value that was meant to fit", async (written, value) => {
  const { schema, dropped } = usableSchema(written);
  expect(dropped).not.toEqual([]);
  expect(await mismatch(schema, value)).toBeUndefined();
});

test("any content block reads as text", () => {
  const random = seeded(18);
  for (let round = 0; round < 1000; round++) {
    const block = anyJson(random, ["text", "data", "blob", "mimeType", "resource", "uri", "name"]);
    block.type = random.pick(["text", "image", "resource", "resource_link", null, {}]);
    expect(readBlock(block)).toMatch(/^(?!.*(undefined|\[object))/s);
  }
});

test("messages come through noise, however the output is cut into chunks", () => {
  const random = seeded(19);
  for (let round = 0; round < 200; round++) {
    const sent = random.some(6, (_, id) => ({ jsonrpc: "2.0", id, result: { text: "é\n🌊" } }));
    const noise = () => random.pick(["", "\n", "null\n", '{"level":1}\r\n', `got ${JSON.stringify(sent[0])}\n`]);
    const bytes = Buffer.from(sent.map((message) => `${noise()}${JSON.stringify(message)}\r\n`).join(""));
    const received = [];
    const read = messageReader(100, { message: (message) => received.push(message), noise() {} });
    for (let start = 0; start < bytes.length; ) {
      const end = start + 1 + random.below(150);
      read(bytes.subarray(start, end));
      start = end;
    }
    expect(received).toEqual(sent);
  }
});

test("a line over the limit is refused before it ends", () => {
  const read = messageReader(100, { message() {}, noise() {} });
  read(Buffer.alloc(100, "x"));
  expect(() => read(Buffer.from("x"))).toThrow("over 100 bytes");
});

test("a message's values are counted, and whatever its strings hold is not", () => {
  const random = seeded(46);
  const commas = ",".repeat(2_000_001);
  for (let round = 0; round < 10; round++) {
    const awkward = JSON.stringify(random.some(6, () => random.pick(['"', "\\", "[", "\n"])).join(""));
    const feed = (rest) => () => {
      const read = messageReader(Infinity, { message() {}, noise() {} });
      for (const character of `[${awkward},`) read(Buffer.from(character));
      read(Buffer.from(rest));
    };
    expect(feed(`"${commas}`)).not.toThrow();
    expect(feed(commas)).toThrow("over 2000000 values");
  }
});
