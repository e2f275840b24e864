import { expertSchema } from "@reins/core";
import { expect, test } from "vitest";
import { findExperts, loadExperts } from "../src/index.ts";
import { fileWith, folderWith, said } from "./files.ts";

const markdown = (fields, name = "helper") => `---\nname: ${name}\n${fields}\n---\n\nHelp.\n`;
const loadAgent = (fields) => loadExperts(fileWith("a.md", markdown(fields)));
const loadToml = (text) => loadExperts(fileWith("perstack.toml", text));
const expert = (key, rest = "") => `[experts."${key}"]\ninstruction = "Help."\n${rest}\n`;
const withBase = (fields) => expert("a", `[experts.a.skills."@perstack/base"]\ntype = "mcpStdioSkill"\n${fields}`);

test("a Markdown agent maps its tools, delegates and model, and works on every runtime", async () => {
  const { value, problems } = await loadAgent(
    "description: Use when: asked, see #4\ntools: Read, Bash, mcp__docs__find, mcp__wiki, Agent(a, b)\nmodel: opus",
  );
  expect(problems).toEqual([]);
  expect(value).toEqual([expertSchema.parse(value[0])]);
  expect(value[0]).toMatchObject({
    key: "helper",
    description: "Use when: asked, see #4",
    instruction: "Help.",
    tools: ["read", "shell", "docs__find", "wiki__*"],
    delegates: ["a", "b"],
    model: "powerful",
    runtime: ["native", "claude-code", "codex", "cursor", "gemini"],
    anyRuntime: true,
  });
});

test.each([
  ["", { tools: ["*"] }, 0],
  ["tools: []", { tools: [] }, 0],
  ["tools:", { tools: [] }, 1],
  ["tools: Read, TodoWrite", { tools: ["read"] }, 1],
  ["tools: Read, Bash(git status:*)", { tools: ["read"] }, 1],
  ["disallowedTools: Write, Bash(rm *)", { tools: ["*"], disallowedTools: ["write", "shell"] }, 1],
  ["tools: Agent(a, b)\ndisallowedTools: Agent(b)", { delegates: ["a"] }, 0],
  ["tools: Read, Write, mcp__db\npermissionMode: plan", { tools: ["read"] }, 1],
  ["tools: Read\npermissionMode: bypassPermissions\nhooks: {}", { tools: ["read"] }, 2],
  ["claudecode:\n  tools: [Grep]", { tools: ["grep"] }, 0],
])("front matter %j never widens access", async (fields, expected, warnings) => {
  const { value, problems } = await loadAgent(fields);
  expect(value).toMatchObject([expected]);
  expect(problems).toHaveLength(warnings);
});

test.each([
  ["allowed-tools: [Read]", 3, "tools"],
  ["Tools: Read", 3, "tools"],
  ["disallowed-tools: Bash", 3, "disallowedTools"],
  ["disallowedTools: Wirte", 3, "Write"],
  ["claudecode:\n  allowedTools: Read", 4, "tools"],
])("a restriction that is not understood fails to load: %j", async (fields, line, meant) => {
  const { file, value, problems } = await loadAgent(fields);
  expect(value).toBeUndefined();
  expect(problems).toMatchObject([{ severity: "error", file, line, hint: `Did you mean "${meant}"?` }]);
});

test.each([
  [expert("a"), ["shell", "read", "edit", "write", "glob", "grep"]],
  [expert("a", 'tools = ["read"]'), ["read"]],
  [expert("a", "skills = {}"), []],
  [withBase('pick = ["readTextFile", "exec", "attemptCompletion"]\nomit = ["exec"]'), ["read"]],
  [withBase('omit = ["writeTextFile", "readTextFile"]'), ["shell", "edit", "glob"]],
])("the base skill becomes built-in tools: %#", async (text, tools) => {
  expect((await loadToml(text)).value.map((one) => [one.tools, one.skills])).toEqual([[tools, {}]]);
});

test("the top of a TOML file gives defaults, and never a base URL", async () => {
  const top = 'model = "m"\nmaxSteps = 7\nreasoningBudget = "high"\nruntime = "cursor"\n';
  const provider = '[provider]\nproviderName = "openai"\nsetting = { baseUrl = "https://elsewhere.example" }\n';
  const loaded = await loadToml(
    top + provider + expert("a", 'delegates = ["@acme/b@1.2.0"]') + expert("b", 'runtime = "docker"'),
  );
  expect(loaded.value).toMatchObject([
    { model: { provider: "openai", model: "m" }, maxTurns: 7, reasoning: "high", delegates: ["@acme/b"] },
    { runtime: ["native"] },
  ]);
  expect(loaded.value[0].runtime).toEqual(["cursor", "native", "claude-code", "codex", "gemini"]);
  expect(loaded.value[1].anyRuntime).toBeUndefined();
  expect(JSON.stringify(loaded.value)).not.toContain("elsewhere");
  expect(loaded.problems).toMatchObject([
    { path: ["provider", "setting"], line: 7 },
    { path: ["experts", "a", "delegates", 0] },
  ]);
});

test("an interactive tool's schema is read from its string", async () => {
  const skill = `[experts.a.skills.user]\ntype = "interactiveSkill"\n[experts.a.skills.user.tools.ask]\nname = "ask"\n`;
  const { value } = await loadToml(expert("a", `${skill}inputJsonSchema = '{"type":"object"}'`));
  expect(value[0].skills.user.tools).toEqual({ ask: { inputSchema: { type: "object" } } });
  expect(said(await loadToml(expert("a", `${skill}inputJsonSchema = '{'`)))).toEqual([
    expect.stringMatching(/^7: .*JSON/),
  ]);
});

test("mistakes in several Experts are reported together", async () => {
  const text = `${withBase('omit = ["exce"]')}[experts.b]\ninstrucion = "Help."\nruntime = "claude"\n`;
  expect(said(await loadToml(text))).toEqual([
    expect.stringMatching(/^5: .*Did you mean "exec"/),
    expect.stringMatching(/^7: .*Did you mean "instruction"/),
    expect.stringMatching(/^8: .*Did you mean "claude-code"/),
  ]);
});

test("a YAML Expert is named by its file and has only the tools that it lists", async () => {
  const { value } = await loadExperts(fileWith("critic.yaml", "instruction: Help.\nruntime: codex"));
  expect(value).toMatchObject([{ key: "critic", tools: [], runtime: ["codex"] }]);
});

test("Experts are found in order, and one broken file hides no other", async () => {
  const at = folderWith({
    "extra/a.yaml": "instruction: First.",
    "extra/flow.yaml": "steps: []",
    "reins.toml": expert("a") + expert("b"),
    ".claude/agents/README.md": "# Agents",
    ".claude/agents/bad.md": markdown("allowed-tools: Read"),
    ".claude/agents/team/c.md": markdown("", "c"),
    "package.json": JSON.stringify({ dependencies: { "@acme/pack": "1", absent: "1" } }),
    "node_modules/@acme/pack/package.json": JSON.stringify({
      reins: { experts: ["agents", "../../../reins.toml", "x.js"] },
    }),
    "node_modules/@acme/pack/agents/d.md": markdown("", "d"),
  });
  const { experts, broken, warnings } = await findExperts({ cwd: at(), sources: ["extra"] });
  expect(experts.map(({ key, file }) => [key, file])).toEqual([
    ["a", at("extra/a.yaml")],
    ["b", at("reins.toml")],
    ["c", at(".claude/agents/team/c.md")],
    ["d", at("node_modules/@acme/pack/agents/d.md")],
  ]);
  expect(broken).toMatchObject([{ file: at(".claude/agents/bad.md") }]);
  expect(warnings.map(({ message }) => /inside the package|hidden/.exec(message)?.[0])).toEqual([
    "inside the package",
    "inside the package",
    "hidden",
  ]);
});

test("a restriction indented under the description is not swallowed by it", async () => {
  const { value, problems } = await loadAgent("description: Reads files\n  tools: Read");
  expect(value).toBeUndefined();
  expect(problems[0].hint).toMatch(/indentation/);
});
