import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkPackage, createPackageFromTarballData } from "@arethetypeswrong/core";
import { startModelServer } from "@reins/testkit";
import { build } from "esbuild";
import { publint } from "publint";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { sizeOf } from "../../scripts/install-size.ts";
import { installPacked } from "../../scripts/local-registry.ts";
import { pack } from "../../scripts/pack.ts";
import { withDependencies, workspacePackages } from "../../scripts/workspace.ts";
import { project, reins, repository } from "../support/cli.ts";
import { fullAuto } from "../support/host.ts";
import { commandWorks, emptyProject, hasRegistry, installedIn, installMs, run } from "./installed.ts";

const online = await hasRegistry();
const tarballs = await pack(emptyProject());
const install = (folder, ...names) => installPacked(tarballs, folder, names);

/** An adapter that was found after all would go on to call its service. */
async function expectAbsent(name, cwd) {
  const resolving = run(process.execPath, ["--eval", `require.resolve("${name}")`], { cwd });
  await expect(resolving).rejects.toThrow(`Cannot find module '${name}'`);
}

test.each(tarballs.map((tarball) => [tarball.manifest.name, tarball]))("%s packs correctly", async (name, tarball) => {
  const { file, manifest, paths } = tarball;
  const bytes = new Uint8Array(readFileSync(file));
  expect(manifest).toMatchObject({ license: "MIT", engines: { node: ">=22.18" }, description: expect.any(String) });
  const targets = Object.values(manifest.exports).flatMap(Object.values);
  expect(paths).toEqual(expect.arrayContaining(["LICENSE", "README.md", ...targets.map((path) => path.slice(2))]));
  expect((await publint({ pack: { tarball: bytes.buffer }, level: "warning" })).messages).toEqual([]);

  const unpacked = createPackageFromTarballData(bytes);
  expect(unpacked.readFile(`/node_modules/${name}/README.md`)).not.toMatch(/\]\((?!https:|#)/);
  const { types, problems } = await checkPackage(unpacked);
  // The packages are ES modules only, for a Node that reads `exports`.
  const applies = ({ resolutionKind, resolutionOption }) =>
    !["node10", "node16-cjs"].includes(resolutionKind ?? resolutionOption);
  expect({ types, problems: problems.filter(applies) }).toEqual({ types: { kind: "included" }, problems: [] });
});

test("the command brings no harness adapter, and nothing of Postgres, Temporal, Modal or Docker", () => {
  const apart = /runtime-(?!native)|harness|postgres|^pg$|temporal|modal|docker/;
  expect([...withDependencies(["@reins/cli"])].filter((name) => apart.test(name))).toEqual([]);
});

describe.runIf(online)("@reins/host, installed alone", () => {
  const cwd = emptyProject();
  const node = (...args) => run(process.execPath, args, { cwd });
  beforeAll(() => install(cwd, "@reins/host"), installMs);

  test("is at most 30 packages and 30 MB", () => {
    const { packages, megabytesOnDisk } = sizeOf(cwd);
    expect(packages).toBeGreaterThanOrEqual(withDependencies(["@reins/host"]).size);
    expect(packages).toBeLessThanOrEqual(30);
    expect(megabytesOnDisk).toBeLessThanOrEqual(30);
  });

  const local = { providers: { local: { type: "openai-compatible", baseUrl: "http://unused.invalid" } } };
  test.each([
    ["@ai-sdk/openai-compatible", local, { type: "prompt", prompt: "Hi", model: "local/qwen" }],
    [
      "@reins/mcp",
      { connections: { shop: { command: "node", required: true } } },
      { type: "tool", tool: "shop__find" },
    ],
    ["@reins/egress", { network: { allow: [] } }, { type: "tool", tool: "shell", input: { command: "true" } }],
    ["@reins/code-mode", {}, { type: "script", code: "return 1" }],
  ])("says how to install %s", async (name, config, step) => {
    await expectAbsent(name, cwd);
    const { stdout } = await node(
      "--input-type=module",
      "--eval",
      `const host = await (await import("@reins/host")).createHost(${JSON.stringify({ ...config, store: "memory:" })});
       const started = host.run({ schemaVersion: "1.0", steps: [${JSON.stringify({ id: "only", ...step })}] });
       const { error } = await started.then((run) => run.result(), (error) => ({ error }));
       console.log(error.message, error.hint);`,
    );
    expect(stdout).toContain(`npm install ${name}`);
  });

  test("runs a program that passes a strict type check", { timeout: installMs }, async () => {
    // The AI SDK's declarations, which the scripted model uses, need the last of these.
    await install(cwd, "@reins/testkit", "zod", "@types/node@24", "@types/json-schema");
    copyFileSync(join(import.meta.dirname, "fixtures/program.ts"), join(cwd, "program.ts"));
    const compilerOptions = {
      strict: true,
      module: "nodenext",
      target: "esnext",
      types: ["node"],
      skipLibCheck: false,
    };
    writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["program.ts"] }));
    const checked = await run(join(repository, "node_modules/.bin/tsc"), [], { cwd }).catch((error) => error);
    expect(checked.stdout).toBe("");
    expect(await node("program.js")).toMatchObject({ stdout: "ada published <DRAFT TIDES.>\n", stderr: "" });
    expect(existsSync(join(cwd, ".reins/reins.db"))).toBe(true);
  });

  describe("and bundled by esbuild", () => {
    beforeAll(() => install(cwd, "@reins/server", "@ai-sdk/anthropic", "ai", "zod"), installMs);

    test.each([
      ["app.mjs", { format: "esm" }],
      ["app.cjs", {}],
    ])("as %s, runs where there is no node_modules", async (name, format) => {
      const write = { id: "a", type: "tool", tool: "write", input: { path: "note.txt", content: "Hello." } };
      const folder = project({
        "policy.yaml": stringify({
          ...fullAuto,
          safety: { protected_paths: [], dangerous_shell_commands: { ask: ["git push*"] } },
        }),
        "write.json": { schemaVersion: "1.0", steps: [write] },
      });
      copyFileSync(join(import.meta.dirname, "fixtures/bundled.js"), join(cwd, "app.js"));
      const options = { entryPoints: ["app.js"], outfile: join(folder, name), absWorkingDir: cwd };
      expect((await build({ ...options, bundle: true, platform: "node", ...format })).warnings).toEqual([]);

      const model = await startModelServer([{ calls: [{ name: "double", input: { number: 21 } }] }, '{"answer":42}']);
      onTestFinished(() => model.close());
      const env = { ...process.env, ANTHROPIC_API_KEY: "test-key", GOOGLE_GENERATIVE_AI_API_KEY: "test-key" };
      const { stdout } = await run(process.execPath, [name, model.url], { cwd: folder, env });
      expect(JSON.parse(stdout)).toEqual({
        output: { answer: 42 },
        written: "completed",
        push: "ask",
        provider: expect.stringContaining("npm install @ai-sdk/google"),
        codeMode: expect.stringContaining("@reins/code-mode cannot run from a bundle"),
        server: 200,
      });
      expect(JSON.stringify(model.requests[1])).toContain("42");
    });
  });
});

describe.runIf(online)("@reins/cli, installed alone", () => {
  const cwd = emptyProject();
  const installed = installedIn(cwd);
  beforeAll(() => install(cwd, "@reins/cli"), installMs);

  commandWorks(cwd, "@reins/cli");

  const code = { type: "code", language: "bash", code: "true" };
  test.each([
    ["@reins/runtime-codex", {}, { type: "prompt", prompt: "Hi", runtime: "codex" }],
    ["@reins/store-postgres", { store: "postgres://unused.invalid/reins" }, code],
    ["@reins/sandbox-docker", { sandbox: "docker" }, code],
    ["@reins/sandbox-modal", { sandbox: "modal" }, code],
    ["@reins/compute-temporal", { compute: "temporal", sandbox: "none" }, code],
    ["@reins/compute-modal", { compute: "modal", sandbox: "none" }, code],
  ])("says how to install %s, before any run starts", async (name, config, step) => {
    await expectAbsent(name, cwd);
    const agent = { schemaVersion: "1.0", steps: [{ id: "only", ...step }] };
    const elsewhere = project({ "reins.config.yaml": config, "agent.yaml": agent });
    const result = await reins(["run", "agent.yaml"], { ...installed, cwd: elsewhere });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(`npm install ${name}`) });
  });

  test("finds an adapter that only the user's project has", { timeout: installMs }, async () => {
    const elsewhere = project({ "package.json": {} });
    await install(elsewhere, "@reins/runtime-codex");
    const result = await reins(["policy", "compile", "--target", "codex"], { ...installed, cwd: elsewhere });
    expect(result).toMatchObject({ code: 0 });
    expect(existsSync(join(elsewhere, ".codex/config.toml"))).toBe(true);
  });
});

test("every package declares what its built code imports", () => {
  const undeclared = tarballs.flatMap(({ manifest, paths }) => {
    const { folder } = workspacePackages().find(({ name }) => name === manifest.name);
    const declared = { ...manifest.dependencies, ...manifest.peerDependencies, [manifest.name]: "" };
    const imported =
      /^(?:import|export) [^"\n]*from "((?:@[\w-]+\/)?\w[\w.-]*)[/"]|\bimport\("((?:@[\w-]+\/)?\w[\w.-]*)[/"]/gm;
    return paths
      .filter((path) => path.endsWith(".js"))
      .flatMap((path) => [...readFileSync(join(repository, folder, path), "utf8").matchAll(imported)])
      .map((match) => match[1] ?? match[2])
      .filter((name) => !(name in declared))
      .map((name) => `${manifest.name} imports ${name}`);
  });
  expect(undeclared).toEqual([]);
});
