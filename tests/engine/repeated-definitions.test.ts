// A host does once what its runs have in common. None of that may show in a result.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { textMessage } from "@reins/core";
import { parseManifest } from "@reins/formats";
import { expect, onTestFinished, test } from "vitest";
import { pathRules } from "../../packages/authority/src/path-rules.ts";
import { manifest, prompt, testHost } from "../support/host.ts";

test("runs of one manifest at once, for two tenants, each get their own variables", async () => {
  const { run } = await testHost();
  const definition = manifest([prompt("a", "{{ input }}", { outputVariable: "a" }), prompt("b", "{{ a }}")], {
    variables: [{ key: "input", type: "string" }],
  });
  const inputs = Array.from({ length: 150 }, (_, at) => `input ${at}`);
  const results = await Promise.all(
    inputs.map((input, at) => run(definition, { variables: { input }, principal: { id: "u", tenant: `t${at % 2}` } })),
  );
  expect(results.map(({ output }) => output)).toEqual(inputs.map((input) => `<<${input}>>`));
});

test("a manifest that is changed between runs, as an object or as a file, runs as it now is", async () => {
  const { run } = await testHost();
  const folder = mkdtempSync(join(tmpdir(), "reins-repeated-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "agent.json");
  const definition = manifest([prompt("a", "")]);
  for (const text of ["one", "two", "one"]) {
    definition.steps[0].prompt = text;
    writeFileSync(file, JSON.stringify(definition));
    expect((await run(definition)).output).toBe(`<${text}>`);
    expect((await run(file)).output).toBe(`<${text}>`);
  }
});

test("what a model's adapter does to one run's output schema does not reach the next run", async () => {
  const seen = [];
  const model = {
    id: "scripted/narrowing",
    async call({ instructions, outputSchema }) {
      seen.push(instructions + JSON.stringify(outputSchema));
      outputSchema.description = "Only for the first tenant.";
      const usage = { inputTokens: 1, outputTokens: 1, totalTokens: 2 };
      return { message: textMessage("assistant", "{}"), finishReason: "stop", usage };
    },
  };
  const { run } = await testHost([], { models: { default: model } });
  for (const tenant of ["first", "second"]) {
    await run(manifest([prompt("a", "x", { outputSchema: { type: "object" } })]), { principal: { id: "u", tenant } });
  }
  expect(seen).toEqual([expect.any(String), seen[0]]);
});

test("a parsed manifest belongs to its caller", async () => {
  const given = () => manifest([prompt("a", "mine")]);
  (await parseManifest(given(), ".")).value.steps[0].prompt = "changed";
  expect((await parseManifest(given(), ".")).value.steps[0].prompt).toBe("mine");
});

test.for([Number.NaN, new Date(0), () => 1])("%s is not taken for the JSON that it would turn into", async (value) => {
  const withDefault = (given) =>
    manifest([prompt("a", "x")], { variables: [{ key: "v", type: "json", value: given }] });
  expect((await parseManifest(JSON.parse(JSON.stringify(withDefault(value))), ".")).problems).toEqual([]);
  expect((await parseManifest(withDefault(value), ".")).value).toBeUndefined();
});

test("path rules follow a confinement that has changed", () => {
  const confinement = { workspace: "/w", home: "/h", protectedPaths: [], readOnlyPaths: [], hiddenPaths: [] };
  expect(pathRules(confinement).protectedBy("/w/key")).toBeUndefined();
  confinement.protectedPaths.push("key");
  expect(pathRules(confinement).protectedBy("/w/key")).toBeDefined();
});
