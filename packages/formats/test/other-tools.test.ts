import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { loadExperts, loadMcpServers } from "../src/index.ts";
import { fileWith, said } from "./files.ts";

const loadAgent = (fields) => loadExperts(fileWith("a.md", `---\nname: helper\n${fields}\n---\nHelp.\n`));
const loadServers = (content) => loadMcpServers(fileWith(".mcp.json", JSON.stringify(content, null, 1)));

test.each([
  ["effort: xhigh", { reasoning: "high" }, /^3: "xhigh" reads as "high"/],
  ["effort: 5000", {}, /^3: A number has no effect/],
  ["model: claude-sonnet-4-20250514", { model: "balanced" }, /tier "balanced".*anthropic\/claude-sonnet-4-20250514/],
  ["model: Claude Opus 4.5", { model: "powerful" }, /tier "powerful"/],
  ["permissionMode: manual", {}, /no effect/],
])("%s loads, and its change is named", async (line, expert, warning) => {
  const loaded = await loadAgent(line);
  expect(loaded.value).toMatchObject([expert]);
  expect(said(loaded)).toEqual([expect.stringMatching(warning)]);
});

test.each([
  ["model: anthropic/claude-sonnet-4-20250514", { model: "anthropic/claude-sonnet-4-20250514" }],
  ["tools: *", { tools: ["*"] }],
  ['description: "Quoted" and then: more', { description: '"Quoted" and then: more' }],
  ['description: "Quoted: whole" # note', { description: "Quoted: whole" }],
  ["description: 'It''s quoted'", { description: "It's quoted" }],
])("%s loads unchanged", async (line, expert) => {
  expect(await loadAgent(line)).toMatchObject({ value: [expert], problems: [] });
});

test("as in Claude Code, a description ends before unindented lines that look like keys", async () => {
  const loaded = await loadAgent('description: Use it: so\nuser: "a"\\nassistant: "b"\nuser: "c" d\ntools: Read');
  expect(loaded.value).toMatchObject([{ description: "Use it: so", tools: ["read"] }]);
  expect(said(loaded)).toEqual([expect.stringMatching(/^3: The description ends before.*description: \|/)]);
});

test.each([
  ["description: One\nand two\ntools: Read", 4],
  ["tools: Read\ndescription: One\n\n<example>\nContext: two", 6],
  ['description: One\nuser: "two"\n<commentary>\ntools: Read', 5],
])("as in Claude Code, %j does not load, and the line is named", async (fields, line) => {
  const loaded = await loadAgent(fields);
  expect(loaded.value).toBeUndefined();
  expect(said(loaded)).toEqual([expect.stringMatching(`^${line}: The description goes on.*description: \\|`)]);
});

test("no description makes an agent lose its list of tools", async () => {
  const random = seeded(23);
  const lines = ["", "prose", "  more: prose", 'user: "a" b', "Context: c", "<example>", "# note", '"open', "$& $1"];
  let loadedCount = 0;
  for (let round = 0; round < 300; round++) {
    const first = random.pick(["Plain", "A: b", '"A" b', "$' x"]);
    const description = [first, ...random.some(3, () => random.pick(lines))].join("\n");
    const { value } = await loadAgent(`description: ${description}\ntools: Read`);
    if (!value) continue;
    loadedCount++;
    expect(value[0].tools, description).toEqual(["read"]);
    expect(value[0].description.startsWith(first), description).toBe(true);
  }
  expect(loadedCount).toBeGreaterThan(100);
});

test("a picked tool whose stand-in does less is named", async () => {
  const skill = '[experts.a.skills."@perstack/base"]\npick = ["readTextFile", "readPdfFile", "getFileInfo"]';
  const loaded = await loadExperts(fileWith("perstack.toml", `[experts.a]\ninstruction = "Help."\n${skill}`));
  expect(loaded.value).toMatchObject([{ tools: ["read", "glob"] }]);
  expect(said(loaded)).toEqual(
    expect.arrayContaining([
      `4: "readPdfFile" becomes read, which gives a PDF's text but not its pictures.`,
      expect.stringMatching(/"getFileInfo" becomes glob/),
    ]),
  );
});

test("a server with a mistake or a restriction costs only itself", async () => {
  const loaded = await loadServers({
    mcpServers: {
      blank: { type: "http", url: "" },
      narrowed: { command: "x", disabledTools: ["drop"] },
      off: { command: "x", enabled: false },
      good: { command: "x", autoApprove: ["all"] },
    },
  });
  expect(loaded.value).toEqual({ good: { command: "x" } });
  expect(said(loaded)).toEqual([
    expect.stringMatching(/^5: The server "blank" is left out.*empty/),
    expect.stringMatching(/The server "narrowed" is left out.*restriction/),
    expect.stringMatching(/disabled/),
    expect.stringMatching(/"autoApprove" has no effect/),
  ]);
});

test("a restriction beside the servers still refuses the file", async () => {
  const good = { command: "x" };
  expect((await loadServers({ good, disabledTools: ["drop"] })).value).toBeUndefined();
  expect((await loadServers({ mcpServers: { good }, disabledTools: ["drop"] })).value).toBeUndefined();
  expect((await loadServers({ toolbox: good })).value).toEqual({ toolbox: good });
});
