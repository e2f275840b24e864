import { actionSchema } from "@reins/core";
import { expect, test } from "vitest";
import { z } from "zod";
import { actionTool } from "../src/index.ts";
import { contextWith } from "./support.ts";

const toolOf = (fields) =>
  actionTool(actionSchema.parse({ name: "orders.refund", kind: "write", run() {}, ...fields }));

test("a write asks after a crash and touches one record; a read retries and touches none", async () => {
  const write = toolOf({});
  const read = toolOf({ kind: "read" });
  expect(write).toMatchObject({ id: "orders.refund", name: "orders__refund", source: "action", recovery: "ask" });
  expect([read.recovery, await write.blastRadius({}), await read.blastRadius({})]).toEqual(["retry", 1, 0]);
  expect(await write.run({}, contextWith())).toEqual({ output: null });
});

test("a Standard Schema describes, validates and parses the input", async () => {
  const tool = toolOf({
    input: z.object({ ids: z.string().transform((ids) => ids.split(",")), note: z.string().default("none") }),
    blastRadius: ({ ids }) => ids.length,
    dryRun: ({ ids }) => ({ would: ids }),
    run: (input, context) => ({ input, given: Object.keys(context) }),
  });
  expect(tool.inputSchema).toMatchObject({ properties: { ids: { type: "string" } }, required: ["ids"] });
  await expect(tool.validate({ ids: 1 })).rejects.toThrow(/orders.refund: ids: .*string/);
  expect(await tool.blastRadius({ ids: "a,b" })).toBe(2);
  expect(await tool.dryRun({ ids: "a" }, contextWith())).toEqual({ output: { would: ["a"] } });
  expect(JSON.parse(await tool.preview({ ids: "a" }, contextWith()))).toEqual({ would: ["a"] });
  expect((await tool.run({ ids: "a" }, contextWith())).output).toEqual({
    input: { ids: ["a"], note: "none" },
    given: ["principal", "idempotencyKey", "signal", "runId"],
  });
});

test("JSON Schemas are handed on for the engine to check", () => {
  const tool = toolOf({ input: { type: "object", required: ["id"] }, output: { type: "string" } });
  expect(tool).toMatchObject({ inputSchema: { required: ["id"] }, outputSchema: { type: "string" } });
  expect(tool.validate).toBeUndefined();
});

test("a result must fit its schema and be JSON", async () => {
  const run = (fields) => toolOf(fields).run({}, contextWith());
  await expect(run({ output: z.object({ id: z.string() }), run: () => ({}) })).rejects.toThrow(/ran, but.*id:/);
  await expect(run({ run: () => 1n })).rejects.toThrow("is not JSON");
  expect(await run({ output: z.date(), run: () => new Date(0) })).toEqual({ output: "1970-01-01T00:00:00.000Z" });
});

test.each([Number.NaN, -1, undefined])("a blast radius of %s is refused", async (radius) => {
  await expect(toolOf({ blastRadius: () => radius }).blastRadius({})).rejects.toThrow("blastRadius");
});
