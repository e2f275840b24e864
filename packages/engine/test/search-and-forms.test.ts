import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fitToForm } from "../src/context/form.ts";
import { createRanking } from "../src/task/search/rank.ts";

const seeded = { seed: 1, numRuns: 200 };
const text = fc.string({ unit: "grapheme" });
const toolOf = (name, description) => ({ id: name, name, description, inputSchema: {} });

test("a tool's exact name finds it first, and the order in which servers answered changes nothing", async () => {
  const names = fc.uniqueArray(fc.stringMatching(/^[a-c][a-c_]{0,6}$/), { minLength: 1 });
  const property = fc.asyncProperty(names, fc.array(text), text, async (given, descriptions, query) => {
    const tools = given.map((name, index) => toolOf(name, descriptions[index] ?? given.join(" ")));
    const rank = createRanking(tools);
    for (const tool of tools) expect(rank(tool.name)[0]).toBe(tool);
    expect(createRanking(tools.toReversed())(`${query} ab`)).toEqual(rank(`${query} ab`));
  });
  await fc.assert(property, seeded);
});

test.each([
  ["listing issues", "listIssue"],
  ["ÜBERWEISUNG", "bank"],
  ["天气", "forecast"],
])("%s finds %s", (query, name) => {
  const tools = [toolOf("listIssue", ""), toolOf("bank", "Eine Überweisung."), toolOf("forecast", "查询天气预报")];
  expect(createRanking(tools)(query).map((tool) => tool.name)).toEqual([name]);
});

test("a form of one field takes its value alone, as text or as JSON, and gives it the field's type", async () => {
  const values = fc.oneof(
    fc.tuple(fc.constant("integer"), fc.integer()),
    fc.tuple(fc.constant("boolean"), fc.boolean()),
    fc.tuple(fc.constant("string"), fc.oneof(fc.stringMatching(/^[\w .-]*$/), fc.integer().map(String))),
  );
  const property = fc.asyncProperty(values, async ([type, value]) => {
    const approval = { schema: { properties: { field: { type } }, required: ["field"] } };
    for (const response of [value, String(value), { field: value }, JSON.stringify({ field: value })]) {
      expect((await fitToForm(approval, { approved: true, response })).response).toEqual({ field: value });
    }
  });
  await fc.assert(property, seeded);
});
