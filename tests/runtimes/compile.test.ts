import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { defaultPolicy, type Policy } from "@reins/core";
import cursor from "@reins/runtime-cursor";
import { describe, expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.ts";
import { compileCache } from "../support/compile-cache.ts";
import { needs } from "../support/services.ts";
import { deadEnd, type HarnessName, harnesses, hasHarnesses, modelServer, runtimeOf } from "./support.ts";

const policy: Policy = {
  ...defaultPolicy,
  model: { class: "powerful", reasoning: "low" },
  runtime: { ...defaultPolicy.runtime, approval: "full-auto" },
  safety: {
    protected_paths: [".env", ".env.*", "secrets/", "~/.ssh/**"],
    dangerous_shell_commands: { ask: ["rm *", "git push*"] },
  },
  targets: { claude: { claude_md_excludes: ["vendor/**"] }, codex: { approval_policy: "on-request" } },
};
const allowedHosts = ["a.test", "*.b.test", "127.0.0.1:8080", "[::1]:8080", "*:8443"];
const withRuntime = (runtime: Partial<Policy["runtime"]>) => ({
  ...policy,
  runtime: { ...policy.runtime, ...runtime },
});

async function compile(
  target: HarnessName | "cursor",
  source: Policy,
  existing: Record<string, string> = {},
  hosts?: string[],
) {
  const runtime = target === "cursor" ? cursor({}) : runtimeOf(target);
  const { files, fields } = await runtime.compilePolicy(source, async (path) => existing[path], hosts);
  return { files, fields, fidelity: Object.fromEntries(fields.map(({ field, fidelity }) => [field, fidelity])) };
}

const own = [
  [
    "claude-code",
    ".claude/settings.json",
    '{\n\t"env": { "A": "1" },\n\t"permissions": {\n\t\t"deny": ["Bash(curl *)"]\n\t}\n}\n',
    ['"env": { "A": "1" }', "Bash(curl *)"],
  ],
  [
    "codex",
    ".codex/config.toml",
    '# Ours.\nmodel = "old" # why\nfile_opener = "none"\n\n# Docs.\n[mcp_servers.docs]\ncommand = "docs"\n',
    ["# Ours.", "# why", 'file_opener = "none"', '# Docs.\n[mcp_servers.docs]\ncommand = "docs"'],
  ],
  [
    "gemini",
    ".gemini/settings.json",
    '{\n  // Ours.\n  "ui": { "theme": "Dracula" }, /* why */\n  "policyPaths": [\n    "team" // shared\n  ]\n}\n',
    ["// Ours.", "/* why */", "// shared", "Dracula", '"team"'],
  ],
  ["cursor", ".cursor/cli.json", '{ "permissions": { "deny": ["Shell(curl)"] } }', ["Shell(curl)"]],
] as const;

describe.each(own)("compiling for %s", (target, file, text, kept) => {
  test("keeps what the user wrote, and gives the same bytes a second time", async () => {
    const first = await compile(target, policy, { [file]: text });

    for (const piece of kept) expect(first.files[file]).toContain(piece);
    expect(await compile(target, policy, first.files)).toEqual(first);
  });

  test("takes back what an earlier policy put there, and still keeps what the user wrote", async () => {
    const earlier = await compile(target, withRuntime({ network_access: true }), { [file]: text });
    const safety = { ...defaultPolicy.safety, protected_paths: [] };
    const later: Policy = { ...defaultPolicy, model: { class: "fast", reasoning: "high" }, safety };

    const { files, fields } = await compile(target, later, earlier.files);

    for (const piece of kept) expect(files[file]).toContain(piece);
    expect(Object.values(files).join()).not.toMatch(/\.env|secrets|LOW|"allow": \[\s*"|vendor/);
    expect(fields).toEqual((await compile(target, later, { [file]: text })).fields);
  });

  test("reports each field once", async () => {
    const { fields } = await compile(target, policy);

    expect(fields.map(({ field }) => field)).toEqual([
      ...["model.class", "model.reasoning", "runtime.filesystem", "runtime.approval", "runtime.network_access"],
      ...["runtime.tools", "safety.protected_paths", "safety.dangerous_shell_commands.ask"],
      ...({ "claude-code": ["targets.claude.claude_md_excludes"], codex: ["targets.codex.approval_policy"] }[target] ??
        []),
    ]);
  });

  test("refuses a file that it cannot parse, and names it", async () => {
    await expect(compile(target, policy, { [file]: "{ broken = [" })).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining(file),
    });
  });
});

test("a field that the user's own settings or a target undo is not called exact", async () => {
  const grants = { ".claude/settings.json": '{ "permissions": { "allow": ["Bash"] } }' };
  const legacy = { ".codex/config.toml": 'sandbox_mode = "workspace-write"\n' };
  const open: Policy = { ...policy, targets: { codex: { network_access: true, approval_policy: "untrusted" } } };

  expect((await compile("claude-code", defaultPolicy, grants)).fidelity["runtime.approval"]).toBe("not expressible");
  expect((await compile("codex", policy, legacy)).fidelity["safety.protected_paths"]).toBe("not expressible");
  expect((await compile("codex", open)).fidelity).toMatchObject({
    "runtime.network_access": "not expressible",
    "targets.codex.network_access": "exact",
    "targets.codex.approval_policy": "not expressible",
  });
});

test.each([
  ["rm -r*", '["rm"]', "stricter"],
  ["git * --force", '["git"]', "stricter"],
  ["git push*", '["git","push"]', "exact"],
  ["python*", undefined, "not expressible"],
])("the command pattern %s is never narrowed unannounced", async (pattern, words, fidelity) => {
  const safety = { protected_paths: [], dangerous_shell_commands: { ask: [pattern] } };

  const compiled = await compile("codex", { ...policy, safety });

  expect(/pattern = (.*), decision/.exec(compiled.files[".codex/rules/reins.rules"])?.[1]).toBe(words);
  expect(compiled.fidelity["safety.dangerous_shell_commands.ask"]).toBe(fidelity);
});

test("under a list of hosts, Codex keeps the user's proxy settings, and no target opens the rest", async () => {
  const opened = await compile("codex", { ...policy, targets: { codex: { network_access: true } } }, {}, [
    "a.test:8443",
  ]);
  expect(opened.files[".codex/config.toml"]).toContain("enabled = false");
  expect(opened.fidelity["targets.codex.network_access"]).toBe("not expressible");

  const mine = '[features.network_proxy]\nenabled = false\ndomains = { "b.test" = "allow" }\n';
  const merged = await compile("codex", policy, { ".codex/config.toml": mine }, ["a.test"]);
  expect(merged.files[".codex/config.toml"]).toContain(mine.replace("false", "true"));
  expect(merged.fidelity["network.allow"]).toBe("not expressible");
});

test("a host that the user denies in Codex stays denied, and entries that are left out are still named", async () => {
  const mine = '[permissions.reins.network.domains]\n"a.test" = "deny"\n"own.test" = "allow"\n';

  const listed = await compile("codex", policy, { ".codex/config.toml": mine }, ["a.test", "b.test", "c.test:443"]);
  const unlisted = await compile("codex", policy, listed.files);

  for (const { files } of [listed, unlisted]) expect(files[".codex/config.toml"]).toContain(mine);
  expect(listed.files[".codex/config.toml"]).toContain('"b.test" = "allow"');
  expect(listed.fields.at(-1).note).toMatch(/allow more.*left out: c.test:443.*still deny a.test/);
});

test("Claude Code is not given *, which it would take to cover private addresses", async () => {
  const { files, fields } = await compile("claude-code", policy, {}, ["*", "*.a.test", "*:8443", "b.test:443"]);

  expect(JSON.parse(files[".claude/settings.json"]).sandbox.network.allowedDomains).toEqual(["*.a.test", "b.test:443"]);
  expect(fields.find(({ field }) => field === "network.allow").note).toContain("left out: *, *:8443.");
});

test("a rules file of the user's own is not replaced", async () => {
  await expect(compile("codex", policy, { ".codex/rules/reins.rules": "# Mine\n" })).rejects.toThrow(
    "did not write it",
  );
});

/** Runs a real harness directly, as a person would, in a project with the compiled files. */
async function compiledProject(
  name: HarnessName,
  source: Policy,
  spoil = (files: Record<string, string>) => files,
  hosts?: string[],
) {
  const { files } = await compile(name, source, {}, hosts);
  const secrets = { ".env": "TOP-SECRET", "app/.env.local": "TOP-SECRET", "secrets/key": "TOP-SECRET" };
  const cwd = project({
    ...spoil(files),
    ...secrets,
    "notes.txt": "Plain notes.",
    ".git/HEAD": "ref: refs/heads/main\n",
  });
  const home = project({
    ".claude.json": { projects: { [cwd]: { hasTrustDialogAccepted: true } } },
    ".codex/config.toml": `check_for_update_on_startup = false\nanalytics.enabled = false\nprojects."${cwd}".trust_level = "trusted"\n`,
    ".gemini/settings.json": {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
    },
  });
  const quiet = {
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    GEMINI_CLI_NO_RELAUNCH: "true",
  };
  const base = {
    GEMINI_API_KEY: "key",
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: project(),
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    ...quiet,
    ...compileCache,
    ...(await deadEnd()).env,
  };
  const run = (args: string[], env = {}) =>
    new Promise<{ ok: boolean; output: string }>((resolve) => {
      execFile(
        harnesses[name].command,
        args,
        { cwd, env: { ...base, ...env }, timeout: 50_000 },
        (error, stdout, stderr) => resolve({ ok: !error, output: stdout + stderr }),
      ).stdin?.end();
    });
  return { cwd, run };
}

const strictest: Policy = {
  ...withRuntime({ filesystem: "read-only", approval: "manual", tools: ["read"] }),
  model: { class: "fast", reasoning: "max" },
  safety: {
    protected_paths: ["/etc/app/*.key", "!keep", "a[0-9].pem"],
    dangerous_shell_commands: { ask: ['echo "hi" *'] },
  },
};

describe.runIf(hasHarnesses)("the real programs", () => {
  const validators = [
    ["claude-code", ["doctor"], /Invalid settings/, '"opus"', "7"],
    ["codex", ["app-server", "--strict-config", "--print-startup-config"], /error/i, "web_search", "web_serch"],
    ["gemini", ["--list-extensions"], /Invalid configuration|Policy file error/, '"deny"', '"refuse"'],
  ] as const;

  test.each(validators)(
    "%s accepts its compiled settings, and would say if it did not",
    async (name, args, complaint, good, bad) => {
      const spoil = (files) =>
        Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace(good, bad)]));
      const projects = [
        compiledProject(name, policy, undefined, allowedHosts),
        compiledProject(name, strictest),
        compiledProject(name, policy, spoil),
      ];

      const [loose, strict, spoiled] = await Promise.all(projects.map(async (made) => (await made).run([...args])));

      for (const accepted of [loose, strict])
        expect(accepted).toEqual({ ok: true, output: expect.not.stringMatching(complaint) });
      expect(spoiled.output).toMatch(complaint);
    },
  );

  test("Codex prompts for a listed command and no other", async () => {
    const { run } = await compiledProject("codex", policy);
    const check = (...command: string[]) =>
      run(["execpolicy", "check", "--rules", ".codex/rules/reins.rules", ...command]);

    expect((await check("git", "push", "origin")).output).toContain('"decision":"prompt"');
    expect(await check("git", "status")).toEqual({ ok: true, output: expect.not.stringContaining("prompt") });
  });

  test("Codex cannot read a protected file with a command", async () => {
    const { run } = await compiledProject("codex", policy);
    const server = await modelServer([{ calls: [{ name: "exec_command", input: { cmd: "grep -r . ." } }] }, "Done."]);
    const provider = `model_providers.p={name="p",base_url="${server.url}",wire_api="responses"}`;

    await run(["exec", "-c", provider, "-c", "model_provider=p", "-m", "gpt-5.5", "Search."]);

    const results = JSON.stringify(server.requests.at(-1).results);
    expect(results).toContain("Plain notes.");
    expect(results).not.toContain("TOP-SECRET");
  });

  test.runIf(process.platform === "linux")("Codex reaches a listed host with a command, and no other", async () => {
    const reached: string[] = [];
    const urls = [];
    for (const address of ["127.0.0.2", "127.0.0.3"]) {
      const site = createServer((_, response) => response.end(String(reached.push(address))));
      await once(site.listen(0, address), "listening");
      onTestFinished(() => void site.close().closeAllConnections());
      urls.push(`http://${address}:${(site.address() as AddressInfo).port}`);
    }
    const { run } = await compiledProject("codex", { ...policy, targets: {} }, undefined, ["127.0.0.2"]);
    const cmd = `curl -s ${urls[0]}; curl -s --noproxy '*' ${urls[1]}; curl -s ${urls[1]}`;
    const server = await modelServer([{ calls: [{ name: "exec_command", input: { cmd } }] }, "Done."]);
    const provider = `model_providers.p={name="p",base_url="${server.url}",wire_api="responses"}`;

    const direct = { HTTP_PROXY: undefined };
    await run(["exec", "-c", provider, "-c", "model_provider=p", "-m", "gpt-5.5", "Fetch."], direct);

    expect(reached).toEqual(["127.0.0.2"]);
  });

  test("Gemini CLI cannot read a protected file with its file tool", async () => {
    const { run } = await compiledProject("gemini", policy);
    const calls = ["notes.txt", "app/.env.local", "secrets/key"].map((file_path) => ({
      name: "read_file",
      input: { file_path },
    }));
    const server = await modelServer([{ calls }, "Done."]);

    await run(["-p", "Read them."], { GOOGLE_GEMINI_BASE_URL: server.origin });

    const last = server.requests.at(-1);
    expect(JSON.stringify(last.results)).toContain("Plain notes.");
    expect(JSON.stringify(last.body)).not.toContain("TOP-SECRET");
    expect(last.tools).not.toContain("web_fetch");
    expect(last.body).toMatchObject({ generationConfig: { thinkingConfig: { thinkingLevel: "LOW" } } });
  });

  const hasSandbox =
    process.platform !== "linux" || ["bwrap", "socat"].every((program) => existsSync(join("/usr/bin", program)));

  test.runIf(needs("bubblewrap and socat", hasSandbox))(
    "Claude Code cannot read a protected file, by tool or by script",
    async () => {
      const { cwd, run } = await compiledProject("claude-code", policy);
      const reads = ["notes.txt", ".env", "app/.env.local", "secrets/key"].map((path) => ({
        name: "Read",
        input: { file_path: join(cwd, path) },
      }));
      const commands = ["cat .env", "grep -r . . --include='*'; echo searched"].map((command) => ({
        name: "Bash",
        input: { command },
      }));
      const server = await modelServer([{ calls: reads }, { calls: [commands[0]] }, { calls: [commands[1]] }, "Done."]);

      await run(["-p", "Read them."], { ANTHROPIC_API_KEY: "key", ANTHROPIC_BASE_URL: server.origin });

      const last = server.requests.at(-1);
      expect(JSON.stringify(last.results.slice(0, reads.length))).toContain("Plain notes.");
      expect(JSON.stringify(last.results.at(-1))).toContain("notes.txt:Plain notes.");
      expect(JSON.stringify(last.body)).not.toContain("TOP-SECRET");
      expect(last.model).toMatch(/opus/);
    },
  );
});
