import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { loadConfig, loadMcpServers, loadVariables } from "../src/index.ts";
import { fileWith } from "./files.ts";

test.each([
  ["v.yaml", (number) => `# 1.50\na: "2.50"\nn: [${number}]`],
  ["v.json", (number) => `// 1.50\n{ "a": "2.50",\n"n": [${number}] }`],
  ["v.toml", (number) => `# 1.50\na = "2.50"\nn = [${number}]`],
])("a number in %s prints as it was written, or its line is warned of", async (name, write) => {
  const { below, pick, some } = seeded(3);
  for (let round = 0; round < 60; round++) {
    const digits = (most) => some(most, () => pick([0, 0, below(10)])).join("");
    const written = `${pick(["", "-"])}${1 + below(9)}${digits(9)}${pick(["", `.${below(10)}${digits(20)}`, "e2"])}`;
    const { value, problems } = await loadVariables(fileWith(name, write(written)));
    const expected = String(value.n[0]) === written ? [] : [{ severity: "warning", line: 3 }];
    expect(problems, written).toMatchObject(expected);
  }
});

test("a setting may have a trailing zero", async () => {
  const text = "models:\n  default: { id: a/b, price: { input: 1.10, output: 4.40 } }\nlimits: { maxCostUsd: 0.50 }";
  expect((await loadConfig(fileWith("reins.config.yaml", text))).problems).toEqual([]);
});

test("a server's own problems include a number in its environment", async () => {
  const text = '{ "mcpServers": { "a": { "command": "x", "env": { "API_VERSION": 1.10 } }, "b": { "command": "y" } } }';
  const { problems, problemsByServer } = await loadMcpServers(fileWith(".mcp.json", text));
  expect(problems).toHaveLength(1);
  expect([...problemsByServer.values()]).toMatchObject([[{ message: '"1.10" is read as the number 1.1.' }], []]);
});
