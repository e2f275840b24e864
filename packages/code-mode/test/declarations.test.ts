import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { quickJsIsolate } from "../src/index.ts";
import { tool } from "./support.ts";

const { declarations } = quickJsIsolate();
const object = (properties, more = {}) => ({ type: "object", properties, required: Object.keys(properties), ...more });

const refund = tool("orders.refund", {
  description: "Refund one order.",
  kind: "write",
  risk: "high",
  irreversible: true,
  inputSchema: object({ id: { type: "string" }, why: { enum: ["lost", "late"] } }, { required: ["id"] }),
  outputSchema: object({ cents: { type: "integer" } }),
});

const tools = [
  refund,
  tool("orders", { description: "*/ declare const leaked: 1; /*\u2028*/ }" }),
  tool("orders.new"),
  tool("9docs__get-page", { inputSchema: object({ "a b": { type: ["string", "null"], description: "*/ !" } }) }),
  tool("tree", {
    inputSchema: object(
      { node: { $ref: "#/$defs/a~1node" } },
      { $defs: { "a/node": object({ children: { type: "array", items: { $ref: "#/$defs/a~1node" } } }) } },
    ),
  }),
  tool("loop", {
    inputSchema: {
      $ref: "#/$defs/a",
      $defs: { a: { anyOf: [{ $ref: "#/$defs/b" }, { type: "string" }] }, b: { allOf: [{ $ref: "#/$defs/a" }] } },
    },
    outputSchema: { anyOf: [{ type: "number" }, { type: "object", additionalProperties: { $ref: "#" } }] },
  }),
  tool("shapes", {
    inputSchema: object({
      pair: { type: "array", prefixItems: [{ type: "string" }, { type: "number" }], items: false, minItems: 2 },
      list: { type: "array", items: { oneOf: [{ const: 1 }, { type: "boolean" }] } },
      both: { allOf: [object({ a: { type: "string" } }), object({ b: { $ref: "#/missing" } })] },
    }),
  }),
];

test("a tool reads as a documented method", () => {
  expect(declarations([refund])).toContain(`declare const sdk: {
  orders: {
    /** Refund one order. (write, high risk, irreversible) */
    refund(input: { id: string; why?: "lost" | "late" }): Promise<{ cents: number }>;
  };
};`);
});

test("tsc accepts the declarations and right calls, and rejects each wrong one", () => {
  const right = [
    `const cents: number = (await sdk.orders.refund({ id: vars.id, why: "lost" })).cents`,
    `await sdk.orders(); await sdk.orders.new({ any: 1 }); await sdk["9docs"]["get-page"]({ "a b": null })`,
    `await sdk.tree({ node: { children: [{ children: [] }] } }); await sdk.loop("x")`,
    `await sdk.shapes({ pair: ["a", 1], list: [1, true], both: { a: "", b: 0 } })`,
    `try {} catch (error) { await (error as RequestableError).request("Lost.") }`,
  ];
  const wrong = [
    "sdk.orders.refund({ id: 1 })",
    "sdk.orders.refund()",
    `sdk.orders.refund({ id: "1", why: "bored" })`,
    "sdk.orders.cancel({})",
    "sdk.tree({ node: { children: [{ children: [1] }] } })",
    `sdk.shapes({ pair: ["a", "a"], list: [], both: { a: "", b: 0 } })`,
    `sdk.shapes({ pair: ["a", 1], list: [2], both: { a: "", b: 0 } })`,
    `sdk.shapes({ pair: ["a", 1], list: [], both: { a: "" } })`,
    "leaked",
  ];
  const folder = mkdtempSync(join(tmpdir(), "reins-sdk-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "sdk.d.ts"), declarations(tools));
  writeFileSync(join(folder, "right.mts"), right.join("\n"));
  writeFileSync(join(folder, "wrong.mts"), wrong.join("\n"));

  const tsc = fileURLToPath(new URL("../../../node_modules/.bin/tsc", import.meta.url));
  const flags = ["--noEmit", "--strict", "--lib", "es2024", "--module", "nodenext", "--pretty", "false"];
  const { stdout } = spawnSync(tsc, [...flags, "sdk.d.ts", "right.mts", "wrong.mts"], {
    cwd: folder,
    encoding: "utf8",
  });

  expect(stdout.match(/^\S+\(\d+/gm)).toEqual(wrong.map((_line, at) => `wrong.mts(${at + 1}`));
});

test("a schema that is very deep, or doubles at each reference, stays small", () => {
  let deep = {};
  for (let level = 0; level < 10_000; level++) deep = object({ deep });
  const $defs = Array.from({ length: 200 }, (_, at) =>
    object({ a: { $ref: `#/$defs/${at + 1}` }, b: { $ref: `#/$defs/${at + 1}` } }),
  );
  const text = declarations([tool("a", { inputSchema: deep, outputSchema: { $ref: "#/$defs/0", $defs } })]);
  expect(text.length).toBeLessThan(20_000);
});
