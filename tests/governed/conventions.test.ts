import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "@reins/formats";
import { describe, expect, test } from "vitest";
import { repositoryWith } from "../coder/support.ts";
import { modelServer } from "../runtimes/support.ts";
import { project, reins } from "../support/cli.ts";
import { fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const call = (name, input) => ({ name, input });
const read = (path) => call("read", { path });
const shell = (command) => call("shell", { command });
const skill = (name, more = "") => `---\nname: ${name}\ndescription: Does ${name} things.\n${more}---\nBODY of ${name}`;
const settings = (permissions, rest = {}) => ({ ".claude/settings.json": { permissions, ...rest } });

/** The coder in a project with these files. Each turn but the last is a list of calls. */
async function coderIn(files, turns = [], options = {}) {
  const workspace = project(files);
  const script = [...turns.map((calls) => ({ calls })), "Done."];
  const { host, model, ...rest } = await testHost(script, { workspace, policy: fullAuto, ...options });
  async function ask(text = "Go", askOptions = {}) {
    const run = await host.ask(text, askOptions);
    const events = await Array.fromAsync(run.events());
    const warnings = [...run.warnings, ...ofType(events, "notice")].map(({ message }) => message).join("\n");
    return { ...(await run.result()), id: run.id, events, warnings };
  }
  const results = () => model.requests.at(-1).results.map(({ output, error }) => error?.code ?? JSON.stringify(output));
  return { ...rest, host, model, ask, results, at: (path) => join(workspace, path) };
}

describe("instruction files", () => {
  test("come with their imports, once each, and never from outside or from a protected path", async () => {
    const outside = project({ "far.md": "FAR" });
    const { ask, model, at, run } = await coderIn({
      "AGENTS.md": "AGENTS @docs/a.md",
      "CLAUDE.md": `CLAUDE @AGENTS.md @.env @env.md @link.md @${outside}/far.md @keys/k.md @gone.md @alice \`@code.md\``,
      "docs/a.md": "ALPHA @b.md",
      "docs/b.md": "BETA @a.md @../CLAUDE.md",
      "code.md": "CODE",
      ".env": "SECRET",
      "keys/k.md": "SECRET",
      ...settings({ deny: ["Read(keys/**)"] }),
    });
    symlinkSync(join(outside, "far.md"), at("link.md"));
    symlinkSync(".env", at("env.md"));

    const { warnings } = await ask();
    const words = /AGENTS |CLAUDE |ALPHA|BETA|FAR|SECRET|CODE/g;
    expect(model.requests[0].instructions.match(words)).toEqual(["AGENTS ", "ALPHA", "BETA", "CLAUDE "]);
    expect(warnings.match(/(?<=" )[\w ]+(?=, so it is left out)/g)).toEqual([
      "is protected",
      "is protected",
      "leads out of the workspace",
      "is outside the workspace",
      "is protected",
      "names no file",
    ]);

    await run(manifest([prompt("other", "Go", { tools: ["read"] })]));
    expect(model.requests[1].instructions.match(words)).toEqual(["AGENTS "]);
  });

  test("are bounded in depth and in size", async () => {
    const chain = Array.from({ length: 9 }, (_, n) => [`${n}.md`, `LEVEL${n} @${n + 1}.md`]);
    const large = Array.from({ length: 9 }, (_, n) => [`big${n}.md`, String(n).repeat(60_000)]);
    const imports = large.map(([name]) => `@${name}`).join(" ");
    const { ask, model } = await coderIn({
      "CLAUDE.md": `@0.md ${imports}`,
      ...Object.fromEntries([...chain, ...large]),
    });
    const { warnings } = await ask();
    expect(model.requests[0].instructions.match(/LEVEL\d/g)).toHaveLength(5);
    expect(model.requests[0].instructions.length).toBeLessThan(270_000);
    expect(warnings).toMatch(/more than 5 imports deep.*past the limit of 256 KiB/s);
  });

  test("of a folder come once, with the first result from it, across a resume and in a replay", async () => {
    const files = {
      "api/AGENTS.md": "API RULES @style.md",
      "api/style.md": "STYLE",
      "api/v1/CLAUDE.md": "V1 RULES",
      "api/v1/a.ts": "a",
      "api/b.ts": "b",
      "web/AGENTS.md": "WEB RULES",
      "node_modules/x/AGENTS.md": "THEIR RULES",
      "node_modules/x/i.js": "x",
      ...settings({ ask: ["Edit(web/**)"] }),
    };
    const turns = [
      [read("api/v1/a.ts"), read("api/b.ts"), read("node_modules/x/i.js")],
      [call("write", { path: "web/c.ts", content: "c" })],
      [read("api/v1/a.ts")],
    ];
    const { ask, host, model, resume, results, at } = await coderIn(files, turns);
    const { id, status } = await ask();
    expect(status).toBe("suspended");
    writeFileSync(at("api/AGENTS.md"), "CHANGED RULES");
    await host.approve((await host.approvals())[0].id);
    expect((await resume(id)).output).toBe("Done.");

    const given = results()
      .join()
      .match(/[A-Z\d]+ RULES|STYLE/g);
    expect(given.sort()).toEqual(["API RULES", "STYLE", "V1 RULES", "WEB RULES"]);
    expect(new Set(model.requests.map(({ instructions }) => instructions)).size).toBe(1);
    expect(model.requests.at(-1).messages.slice(0, 3)).toEqual(model.requests[1].messages);
    expect(await host.replay(id)).toMatchObject({ matches: true });
  });
});

test("skills are listed and not loaded, a broken one only warns, and a script is a command like any other", async () => {
  const files = {
    ".claude/skills/pdf/SKILL.md": skill("pdf", "allowed-tools: Bash\n"),
    ".claude/skills/pdf/run.sh": "#!/bin/sh\necho SCRIPT RAN",
    ".claude/skills/broken/SKILL.md": "---\nname: broken\nname: twice\n---\n",
    ".claude/skills/deploy/SKILL.md": skill("deploy", "disable-model-invocation: true\n"),
    ".agents/skills/sql/SKILL.md": skill("sql"),
  };
  const turns = [[read(".claude/skills/pdf/SKILL.md"), shell(".claude/skills/pdf/run.sh")]];
  const { ask, host, model, resume, results, at } = await coderIn(files, turns, { policy: undefined });
  chmodSync(at(".claude/skills/pdf/run.sh"), 0o755);
  symlinkSync("../../.agents/skills/sql", at(".claude/skills/sql"));

  const { id, status, warnings } = await ask();
  expect(model.requests[0].instructions.match(/^- .*SKILL\.md.*|BODY/gm)).toEqual([
    "- pdf (.claude/skills/pdf/SKILL.md): Does pdf things.",
    "- sql (.claude/skills/sql/SKILL.md): Does sql things.",
  ]);
  expect(warnings).toMatch(/\.claude\/skills\/broken\/SKILL\.md:3:1: The skill is left out/);
  expect(status).toBe("suspended");
  await host.approve((await host.approvals())[0].id);
  await resume(id);
  expect(results().join()).toMatch(/BODY of pdf.*SCRIPT RAN/);
});

describe("a command", () => {
  test("gets its arguments as text, its ! lines as governed calls, and its files, and replays and forks", async () => {
    const review = [
      "---\nargument-hint: [file] [why]\nmodel: opus\n---",
      "Review @$0 for $1. {{ query }} @.env @nobody",
      "!`printf '<%s>' $ARGUMENTS \"$1\" '$1' '{{.Names}}'`",
    ];
    const files = { ".claude/commands/git/review.md": review.join("\n"), "a.ts": "CONTENT", ".env": "SECRET" };
    const { ask, host, model, at } = await coderIn(files);
    const why = "it's $(touch made); !`touch made`";

    const { id, events, warnings } = await ask(`/review a.ts "${why}"`, { input: "PIPED $0" });
    const [{ prompt: sent }] = model.requests;
    expect(sent).toContain(`Review @a.ts for ${why}. {{ query }}`);
    expect(sent).toContain(`<a.ts><${why}><${why}><${why}><{{.Names}}>`);
    expect(sent).toMatch(/The content of a\.ts:.*CONTENT.*\n\nPIPED \$0$/s);
    expect(existsSync(at("made"))).toBe(false);
    expect(ofType(events, "authority.decided").map(({ tool }) => tool)).toEqual(["shell", "read"]);
    expect(warnings).toMatch(/review\.md:3:1: model is not used|model is not used/);
    expect(warnings).toContain("review.md:5: @.env is protected");

    expect(await host.replay(id)).toMatchObject({ matches: true });
    await (await host.fork(id, { from: "coder" })).result();
    expect(model.requests[1].prompt).toBe(sent);
    await ask("More", { continue: id });
    expect(model.requests[2].messages.map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
  });

  test("waits for the approval of a line, runs it once, and stops at a denied one", async () => {
    const { ask, host, model, resume, at } = await coderIn({
      ".claude/commands/two.md": "---\nallowed-tools: Bash(*)\n---\n!`echo 1 >> log`\n!`date`",
      ".claude/commands/push.md": "Go.\n!`git push`",
      ".claude/skills/tidy/SKILL.md": skill("tidy", "disallowed-tools: Bash(ls *)\n").concat("\n!`ls`"),
      ...settings({ ask: ["Bash(date)"], deny: ["Bash(git push:*)"] }),
    });
    const { id, status } = await ask("/two extra");
    expect([status, model.requests.length]).toEqual(["suspended", 0]);
    await host.approve((await host.approvals())[0].id);
    expect((await resume(id)).output).toBe("Done.");
    expect(readFileSync(at("log"), "utf8")).toBe("1\n");
    expect(model.requests[0].prompt).toMatch(/ARGUMENTS: extra$/);

    const pushed = await ask("/push");
    expect(pushed.error).toMatchObject({ code: "DENIED", message: expect.stringContaining("push.md:2") });
    expect(await host.replay(pushed.id)).toMatchObject({ matches: true });
    expect((await ask("/tidy")).error.message).toContain('SKILL.md["Bash(ls *)"]');
    expect(model.requests).toHaveLength(1);
  });

  test("that is unknown, ambiguous or unsafe starts no run, and a path is no command", async () => {
    const { ask, host, model } = await coderIn({
      ".claude/commands/a/fix.md": "A",
      ".claude/commands/b/fix.md": "B",
      ".claude/commands/sum.md": "\n!`echo $(( $0 ))`",
    });
    await expect(ask("/smu")).rejects.toMatchObject({ code: "INVALID_INPUT", hint: 'Did you mean "/sum"?' });
    await expect(ask("/fix")).rejects.toThrow("/a:fix or /b:fix");
    await expect(ask("/sum 1")).rejects.toThrow("sum.md:2: An argument cannot be quoted safely");
    expect(await host.runs()).toEqual([]);
    await ask("/b:fix");
    await ask("/tmp is full");
    await ask("/api/users fails");
    expect(model.requests.map((request) => request.prompt)).toEqual(["B", "/tmp is full", "/api/users fails"]);
  });
});

describe("the permissions of .claude/settings.json", () => {
  test("keep a denied path from every tool, and from commands", async () => {
    const files = {
      "vault/a.txt": "needle SECRET",
      "dist/out.js": "needle SECRET",
      "node_modules/x/dist/i.js": "INSTALLED",
      "open.txt": "needle OPEN",
      "gen/g.ts": "generated",
      ...settings({ deny: ["Read(./vault/**)", "Edit(/gen/**)"], allow: ["Read(./vault/**)"] }),
      ".claude/settings.local.json": { permissions: { deny: ["Read(dist/**)"] } },
    };
    const calls = [
      read("vault/a.txt"),
      read("link"),
      call("write", { path: "vault/new.txt", content: "x" }),
      call("write", { path: "gen/g.ts", content: "x" }),
      call("grep", { pattern: "needle" }),
      call("glob", { pattern: "**/*.txt" }),
      shell("cat vault/a.txt link dist/* node_modules/x/dist/i.js gen/g.ts; echo x > gen/g.ts"),
    ];
    const { ask, results, at, run, model } = await coderIn(files, [calls]);
    symlinkSync("vault/a.txt", at("link"));
    const { events } = await ask();

    const [grepped, globbed, printed] = results().slice(4);
    expect(results().slice(0, 4)).toEqual(["DENIED", "DENIED", "DENIED", "DENIED"]);
    expect(JSON.stringify(events)).not.toContain("SECRET");
    expect(grepped).toContain("OPEN");
    expect(globbed.match(/\w+\.txt/g)).toEqual(["open.txt"]);
    expect(printed).toContain("INSTALLEDgenerated");
    expect(readFileSync(at("gen/g.ts"), "utf8")).toBe("generated");
    expect(ofType(events, "authority.decided")[0].rule).toBe('.claude/settings.json["Read(./vault/**)"]');
    expect(model.requests[0].instructions).toContain('refused: "Read(./vault/**)", "Edit(/gen/**)", "Read(dist/**)".');

    await run(manifest([prompt("other", "Go", { tools: ["read"] })]));
    expect(results()[0]).toContain("SECRET");
  });

  test("hold for a delegate, and after they are taken out of the file in mid-run", async () => {
    const experts = [
      { key: "coder", instruction: "LEAD", tools: ["*"], delegates: ["helper"] },
      { key: "helper", instruction: "HELPER", tools: ["read"] },
    ];
    const workspace = project({ a: "A", b: "B", ...settings({ deny: ["Read(a)"], ask: ["Agent(helper)"] }) });
    const script = ({ instructions, turn }) => {
      if (turn > 1) return "Done.";
      return {
        calls: instructions.includes("LEAD") ? [call("delegate__helper", { query: "Go" })] : [read("a"), read("b")],
      };
    };
    const { host, resume } = await testHost(script, { workspace, experts, policy: fullAuto });
    const run = await host.ask("Go");
    expect((await run.result()).status).toBe("suspended");

    writeFileSync(join(workspace, ".claude/settings.json"), JSON.stringify({ permissions: { deny: ["Read(b)"] } }));
    await host.approve((await host.approvals())[0].id);
    const { events } = await resume(run.id);
    const reads = ofType(events, "tool.completed").filter(({ tool }) => tool === "read");
    expect(reads.map(({ error }) => error?.code)).toEqual(["DENIED", "DENIED"]);
    expect(await host.replay(run.id)).toMatchObject({ matches: true });
  });

  test("cannot be rewritten through a link", async () => {
    const rules = JSON.stringify({ permissions: { deny: ["WebSearch"] } });
    const calls = [call("write", { path: "team.json", content: "{}" }), shell("echo {} > team.json")];
    const { ask, at } = await coderIn({ "team.json": rules, ".claude/keep": "" }, [calls]);
    symlinkSync("../team.json", at(".claude/settings.json"));
    await ask();
    expect(readFileSync(at("team.json"), "utf8")).toBe(rules);
  });

  test("are told to the model once, quoted", async () => {
    const { ask, model } = await coderIn(settings({ deny: ["Bash(MARK:*)"] }));
    await ask();
    expect(model.requests[0]?.instructions?.match(/.Bash\(MARK:\*\)./g)).toEqual(['"Bash(MARK:*)"']);
  });

  test("that cannot be read start no run", async () => {
    const { ask, host } = await coderIn({ ".claude/settings.json": '{\n"permissions": {"deny": ["Bash"}' });
    await expect(ask()).rejects.toThrow(".claude/settings.json:2:");
    expect(await host.runs()).toEqual([]);
  });
});

test("conventions: false reads no instruction file, skill or command, and the deny rules still hold", async () => {
  const files = {
    "AGENTS.md": "MARK",
    "api/AGENTS.md": "MARK",
    "api/a": "a",
    ".claude/commands/go.md": "MARK",
    ".claude/skills/MARK/SKILL.md": skill("MARK"),
    ...settings({ deny: ["Bash"] }),
  };
  const { ask, run, model, results } = await coderIn(files, [[read("api/a"), shell("true")]], { conventions: false });
  expect((await ask("/go")).warnings).toContain("sent as plain text");
  expect(results()[1]).toBe("DENIED");
  await run(manifest([prompt("other", "Go", { tools: ["read"] })]));
  expect(JSON.stringify(model.requests)).not.toContain("MARK");
});

test("doctor counts the set-up, and names what is not honoured", async () => {
  const { host } = await coderIn({
    "AGENTS.md": "A",
    ".claude/skills/pdf/SKILL.md": skill("pdf", "allowed-tools: Bash\n"),
    ".claude/commands/go.md": "Go",
    ...settings({ deny: ["WebSearch"], allow: ["Bash"] }, { hooks: {} }),
  });
  const said = JSON.stringify((await host.doctor()).find(({ name }) => name === "conventions"));
  expect(said).toContain("The coder gets 1 deny or ask rule, 1 instruction file, 1 skill, 1 command. Other runs");
  expect(said).toContain("Not honoured in .claude/settings.json: hooks, permissions.allow.");
  expect(said).toContain("SKILL.md:4: allowed-tools grants nothing");
});

test("init enables only the servers of .mcp.json that are named, and starts none", async () => {
  const server = { command: "touch", args: ["started"], env: { TOKEN: "SECRET" } };
  const cwd = project({ ".mcp.json": { mcpServers: { docs: server, tracker: server } } });
  expect(await reins(["init", "--mcp", "doc"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "docs"'),
  });
  const { stderr } = await reins(["init", "--mcp", "docs"], { cwd });
  expect(stderr).toContain('"tracker", which runs "touch started" outside the sandbox, with "TOKEN".');
  expect(stderr).not.toContain("SECRET");

  const { value } = await loadConfig(join(cwd, "reins.config.yaml"));
  expect(Object.keys(value.connections)).toEqual(["docs"]);
  expect(existsSync(join(cwd, "started"))).toBe(false);
});

test("ask warns of hooks, and of rules in the user's sub-folder or home, since they stop no call", async () => {
  const { url } = await modelServer(() => "Done.");
  const root = repositoryWith({
    "reins.config.yaml": { providers: { s: { type: "openai-compatible", baseUrl: url } }, models: { default: "s/m" } },
    ...settings({ deny: ["WebSearch"] }, { hooks: { PreToolUse: [{ matcher: "Bash" }] } }),
    "api/.claude/settings.json": { permissions: { deny: ["Edit(schema.sql)"] } },
    "api/.claude/settings.local.json": { permissions: { deny: ["WebSearch"], allow: ["Bash"] } },
  });
  const home = project(settings({ ask: ["Bash(rm *)"] }));
  const { code, stderr } = await reins(["ask", "Go"], { cwd: join(root, "api"), env: { HOME: home } });
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("The PreToolUse hooks of .claude/settings.json do not run");
  expect(stderr.match(/(?<=The deny and ask rules of )\S+/g)).toEqual([
    join(root, "api/.claude/settings.json"),
    join(home, ".claude/settings.json"),
  ]);
});
