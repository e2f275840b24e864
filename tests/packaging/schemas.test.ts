import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { detectKind, writeJsonSchemas } from "@reins/formats";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { project, reins, repository } from "../support/cli.ts";
import { keysOf, referenceOf } from "./configuration-page.ts";

const folder = mkdtempSync(join(tmpdir(), "reins-schemas-"));
await writeJsonSchemas(folder);
afterAll(() => rmSync(folder, { recursive: true }));

const read = (file) => readFileSync(file, "utf8");
const schemaOf = (name) => JSON.parse(read(join(folder, `${name}.json`)));
const validate = (schema, text) => new Validator(schema, "7").validate(parse(text));

test("every definition among the examples fits its schema", async () => {
  const checked = new Set();
  for (const file of globSync("examples/**/*.{yaml,yml}", { cwd: repository, exclude: ["**/node_modules"] })) {
    const { kind } = await detectKind(join(repository, file));
    if (kind === undefined || kind === "mcp") continue;
    const { errors } = validate(schemaOf(kind.replace("experts", "expert")), read(join(repository, file)));
    expect(errors, file).toEqual([]);
    checked.add(kind);
  }
  expect([...checked]).toEqual(expect.arrayContaining(["manifest", "policy"]));
});

const steps = "steps: [{ id: a, type: prompt, prompt: Hi, when: true, retry: 2 }]";
const policy = read(join(repository, "examples/fix-a-test/policy.yaml"));

test.each([
  ["manifest", "prompt: Hi", "promt: Hi", `{ schemaVersion: 1.0, ${steps} }`],
  [
    "manifest",
    "value",
    "valeu",
    `{ schemaVersion: "1.0", variables: { a: { type: string, value: b }, c: 1 }, ${steps} }`,
  ],
  ["manifest", "retry", "retyr", `{ schemaVersion: "1.0", steps: [{ id: l, type: loop, loop: {}, ${steps} }] }`],
  ["run-manifest", "budget", "budgte", `{ schemaVersion: "1.0", agent: { ref: a.yaml }, budget: { maxCostUsd: 1 } }`],
  ["expert", "tools", "tols", "{ instruction: Help., runtime: codex, tools: [read] }"],
  ["expert", "codex", "codx", "experts: { helper: { instruction: Help., runtime: [native, codex, acme/robot] } }"],
  ["policy", "network_access", "network_acess", policy],
  ["config", "readTools", "readtools", "connections: { tracker: { command: node, readTools: [search] } }"],
  ["config", "rate", "rat", "{ envelope: { rate: { calls: 1, per: 1m } }, sandbox: { type: docker, image: debian } }"],
])("the %s schema takes a file with %s, and not with %s", (name, right, wrong, text) => {
  expect(validate(schemaOf(name), text).errors).toEqual([]);
  expect(validate(schemaOf(name), text.replace(right, wrong)).valid).toBe(false);
});

test("each file that init writes names, by a relative path, a schema that it fits", async () => {
  const cwd = project();
  const { stdout } = await reins(["init", "agents", "--json"], { cwd });
  const written = JSON.parse(stdout).filter(({ path }) => path.endsWith(".yaml"));
  expect(written).toHaveLength(3);
  for (const { path } of written) {
    const text = read(join(cwd, path));
    const [, named] = /^# yaml-language-server: \$schema=(\.\/\.reins\/schemas\/\w+\.json)\n/.exec(text);
    expect(validate(JSON.parse(read(join(cwd, dirname(path), named))), text).errors).toEqual([]);
  }
});

test("every key of the host configuration has a description", () => {
  const bare = keysOf(schemaOf("config")).filter(({ description }) => !description);
  expect(bare.map(({ path }) => path)).toEqual([]);
});

test("the configuration page is current; `npm run snapshots` rewrites it", async () => {
  const page = join(repository, "docs/configuration.md");
  const [written] = /^[\s\S]*<!-- The rest is generated .*-->\n/.exec(read(page));
  await expect(`${written}\n${referenceOf(schemaOf("config"))}`).toMatchFileSnapshot(page);
});
