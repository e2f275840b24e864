import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { permissionSchema } from "@reins/core";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import {
  findMentions,
  loadClaudeSettings,
  parseCommand,
  parseSkill,
  splitArguments,
} from "../src/conventions/index.ts";
import { readPermission } from "../src/conventions/permission.ts";

const seeded = { seed: 17, numRuns: 200 };
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30 });
const word = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/);
const markdown = textOf("---\n", "\n", "name: ", "description: ", "a", " ", "[", '"', "`", "```", "!", "$1", "@", "\\");

describe("a skill", () => {
  const parse = (text) => parseSkill(text, "skills/pdf/SKILL.md");

  test("is read as people write it", async () => {
    const head = "name: pdf\ndescription: Fills forms. Use when: asked\nargument-hint: [a] [b]\nallowed-tools: Read";
    const { skill, problems, remarks } = await parse(`---\n${head}\nwhen_to_use: >\n  For\n  tax.\n---\nBody`);
    expect(skill).toEqual({ name: "pdf", description: "Fills forms. Use when: asked For tax.", isForModel: true });
    expect(problems).toEqual([]);
    expect(remarks).toMatchObject([{ line: 5, message: expect.stringContaining("grants nothing") }]);
  });

  test("that departs from the specification is used, with a remark", async () => {
    const { skill, remarks } = await parse("---\nname: PDF Forms\ndescription: x\ndisable-model-invocation: Yes\n---");
    expect(skill).toEqual({ name: "PDF Forms", description: "x", isForModel: false });
    expect(remarks.map(({ line }) => line)).toEqual([2, 2]);
    expect((await parse("Fills\nforms.\n\nMore.")).skill).toMatchObject({ name: "pdf", description: "Fills forms." });
  });

  test.each([
    ["---\nname: pdf\n", 1],
    ["---\nname: pdf\nname: other\n---\nx", 3],
    ["---\nname: pdf\ndescription: ''\n---\n", 3],
    ["---\ndescription: x\nname: [a]\n---\n", 3],
  ])("%j is refused with its line", async (text, line) => {
    expect(await parse(text)).toMatchObject({ problems: [{ severity: "error", file: "skills/pdf/SKILL.md", line }] });
  });

  test("is any text that gives a skill on one line, or an error", async () => {
    const property = fc.asyncProperty(markdown, async (text) => {
      const { skill, problems } = await parse(text);
      expect(skill === undefined).toBe(problems.some(({ severity }) => severity === "error"));
      if (skill) expect(skill.name + skill.description).toMatch(/^.+$/);
    });
    await fc.assert(property, seeded);
  });
});

describe("a command", () => {
  const partsOf = async (text) => (await parseCommand(text, "c.md")).command.parts;
  const usesOf = async (text) => (await partsOf(text))[0].pieces.filter((piece) => typeof piece !== "string");

  test("has its shell lines found, with their lines", async () => {
    const parts = await partsOf("---\ndescription: x\n---\n\nA=!`no`\n- !`git log`\n```!\none\ntwo\n```\n!`last`");
    expect(parts.filter(({ type }) => type === "shell").map(({ pieces, line }) => [pieces[0], line])).toEqual([
      ["git log", 6],
      ["one\ntwo", 7],
      ["last", 11],
    ]);
  });

  test.each([
    ["$0 $1 $ARGUMENTS[2] $ARGUMENTS", [0, 1, 2, undefined]],
    ["$1 and $2", [0, 1]],
    ["---\narguments: issue branch\n---\n$branch $other $1", [1, 1]],
    ["\\$1.00 \\\\$0 $5k", [0]],
  ])("%j takes the arguments %j", async (text, indexes) => {
    expect((await usesOf(text)).map(({ index }) => index)).toEqual(indexes);
  });

  test("loses none of its text, whatever that is", async () => {
    const property = fc.asyncProperty(textOf("a", " ", "\n", "`", "$0", "$7", "$x", "@", "!a"), async (text) => {
      const pieces = (await partsOf(`x${text}x`)).flatMap((part) => part.pieces);
      expect(pieces.map((piece) => piece.otherwise ?? piece).join("")).toBe(`x${text}x`);
    });
    await fc.assert(property, seeded);
    const total = fc.asyncProperty(markdown, async (text) => {
      const { command, problems } = await parseCommand(text, "c.md");
      expect(command === undefined).toBe(problems.some(({ severity }) => severity === "error"));
    });
    await fc.assert(total, seeded);
  });

  test("has its arguments split as they were quoted", async () => {
    expect(splitArguments(`don't 'a b' "it's"`)).toEqual(["don't", "a b", "it's"]);
    const property = fc.property(fc.array(textOf("a", " ", "'", "$", "\n")), (words) => {
      expect(splitArguments(words.map((each) => `"${each}"`).join(" "))).toEqual(words);
    });
    await fc.assert(property, seeded);
  });
});

test("mentions are found in prose, and nowhere else", async () => {
  expect(findMentions("See @a.md, (@b\\ c.md#top) or me@x.org.\n**@d.md**")).toEqual([
    { path: "a.md", line: 1 },
    { path: "b c.md", line: 1 },
    { path: "d.md", line: 2 },
  ]);
  const places = ["See @P.", "- @P", "`x @P`", "``a ` @P``", "```\n@P\n```", "~~~~\n~~~\n@P\n~~~~", "<!--\n@P\n-->"];
  const property = fc.property(fc.array(fc.tuple(fc.nat(places.length - 1), word)), (blocks) => {
    const text = blocks.map(([place, name]) => places[place].replace("P", name)).join("\n");
    const inProse = blocks.filter(([place]) => place < 2).map(([, name]) => name);
    expect(findMentions(text).map(({ path }) => path)).toEqual(inProse);
  });
  await fc.assert(property, seeded);
});

describe("a permission rule", () => {
  const read = (written) => readPermission(written, "deny", "s.json");

  test.each([
    ["Bash(*)", { tools: ["shell"] }],
    ["Bash(git push:*)", { command: "git push *" }],
    ["Bash(command:rm *)", { command: "rm *" }],
    ["Read(./.env)", { paths: ["./.env"], tools: ["read", "grep", "glob", "edit", "write"] }],
    ["Read(secrets/**)", { paths: ["**/secrets/**"] }],
    ["Read(//etc/*.{a,b})", { paths: ["/etc/*.a", "/etc/*.b"] }],
    ["Write(/docs/**)", { paths: ["./docs/**"], tools: ["edit", "write"] }],
    ["WebFetch(domain:*.Example.com.)", { domain: "*.example.com" }],
    ["mcp__git", { tools: ["mcp__git", "mcp__git__*"] }],
    ["Web*", { tools: ["web_fetch", "web_search"] }],
    ["Agent(Explore)", { tools: ["delegate__Explore"] }],
    ["Skill(deploy *)", { paths: [".claude/skills/deploy/SKILL.md", ".agents/skills/deploy/SKILL.md"] }],
  ])("%s", (written, expected) => {
    expect(read(written)).toMatchObject({ permission: { decision: "deny", ...expected }, doubt: undefined });
  });

  test.each(["Bash(rm *", "Read(!a)", "Read($HOME/a)", "WebFetch(example.com)", "mcp__a__b(x:1)", "Bash()"])(
    "%s is not understood, so its whole tool asks",
    (written) => {
      const { permission, doubt } = read(written);
      expect(permission).toEqual({ decision: "ask", file: "s.json", written, tools: expect.any(Array) });
      expect(doubt).toContain("cannot be understood");
    },
  );

  test("is never dropped silently", async () => {
    const units = ["Bash", "Read", "Skill", "Cd", "mcp__", "WebFetch", "(", ")", "*", ":", "/", "{a,", "}", " ", "a"];
    const property = fc.property(fc.string({ unit: fc.constantFrom(...units), maxLength: 7 }), (written) => {
      const { permission, doubt, isIdle } = read(written);
      if (permission) expect(permissionSchema.parse(permission).tools).not.toEqual([]);
      if (permission?.decision !== "deny") expect(doubt ?? isIdle).toBeTruthy();
    });
    await fc.assert(property, { ...seeded, numRuns: 1000 });
  });
});

describe("Claude Code's settings", () => {
  const folder = mkdtempSync(join(tmpdir(), "reins-settings-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const load = (settings, record?) => {
    writeFileSync(join(folder, "s.json"), JSON.stringify(settings, null, 1));
    return loadClaudeSettings(join(folder, "s.json"), "s.json", record);
  };

  test("name what has no effect, and refuse rules that are not a list of texts", async () => {
    const { value, problems } = await load({
      hooks: {},
      permissions: { allow: ["Bash"], Deny: ["Read"], ask: ["Cd"] },
    });
    expect(value.unhonoured).toEqual(["hooks", "permissions.allow", "permissions.Deny", expect.stringContaining("Cd")]);
    expect(problems).toMatchObject([{ severity: "warning", line: 7 }]);
    expect((await load({ permissions: { deny: "Bash" } })).problems).toMatchObject([{ severity: "error", line: 3 }]);
    expect((await load({ permissions: { deny: [{}] } })).problems).toMatchObject([{ severity: "error", line: 4 }]);
  });

  test("give exactly the rules that were not compiled from a policy", async () => {
    const rules = fc.uniqueArray(word.map((name) => `Bash(${name})`));
    const property = fc.asyncProperty(rules, fc.nat(5), async (deny, count) => {
      const record = JSON.stringify({ written: [{ path: ["permissions", "deny"], items: deny.slice(0, count) }] });
      const { value } = await load({ permissions: { deny, ask: deny } }, record);
      expect(value.permissions.map(({ written }) => written)).toEqual([...deny.slice(count), ...deny]);
    });
    await fc.assert(property, { ...seeded, numRuns: 30 });
  });
});
