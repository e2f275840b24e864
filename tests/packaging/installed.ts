import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { startModelServer } from "@reins/testkit";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { reins, repository, start } from "../support/cli.ts";
import { needs } from "../support/services.ts";

// pnpm's launchers set this, and through it an installed Reins would find the whole workspace.
delete process.env.NODE_PATH;

// The tests run under pnpm, whose name npm would otherwise pass on to the scripts of what it installs.
delete process.env.npm_config_user_agent;

export const run = promisify(execFile);
export const installMs = 300_000;

export async function hasRegistry() {
  const asked = run("npm", ["view", "zod", "version", "--prefer-online", "--fetch-retries=0", "--fetch-timeout=15000"]);
  return needs("the npm registry", await asked.then(Boolean, () => false));
}

/** An empty npm project outside the checkout, removed when the suite ends. */
export function emptyProject() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "reins-install-")));
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  afterAll(() => rmSync(folder, { recursive: true, force: true }), installMs);
  return folder;
}

/** Options that start the `reins` which npm put in a project. */
export const installedIn = (cwd) => ({ cwd, command: [join(cwd, "node_modules/.bin/reins")] });

const actions = `import { defineAction } from "@reins/host";
import { z } from "zod";
export default [defineAction({
  name: "briefs.publish", description: "Publish a brief.", realm: "briefs", kind: "write",
  input: z.object({ text: z.string() }),
  run: async ({ text }) => ({ published: text }),
})];`;

const agent = {
  schemaVersion: "1.0",
  variables: { topic: { type: "string" } },
  steps: [
    { id: "draft", type: "prompt", prompt: "Draft {{ topic }}.", outputVariable: "draft" },
    {
      id: "shout",
      type: "script",
      when: "draft != ''",
      code: "return vars.draft.toUpperCase()",
      outputVariable: "loud",
    },
    { id: "find", type: "tool", tool: "shop__echo", input: { message: "{{ loud }}" }, outputVariable: "found" },
    { id: "publish", type: "tool", tool: "briefs.publish", input: { text: "{{ found }}" } },
  ],
};

/** What every way of installing the command must give. */
export function commandWorks(cwd, packageName) {
  const installed = installedIn(cwd);
  const write = (name, content) => writeFileSync(join(cwd, name), content);

  test("init points editors at the installed schemas", async () => {
    expect(await reins(["init"], installed)).toMatchObject({ code: 0 });
    const schema = `./node_modules/${packageName}/dist/schemas/manifest.json`;
    expect(readFileSync(join(cwd, "agent.yaml"), "utf8")).toContain(`$schema=${schema}\n`);
    expect(JSON.parse(readFileSync(join(cwd, schema), "utf8")).title).toBe("Reins manifest");
  });

  test("a run with a model, code-mode, MCP and an Action suspends, and another process finishes it", async () => {
    const model = await startModelServer(({ prompt }) => `<${prompt}>`);
    onTestFinished(() => model.close());
    const server = join(repository, "packages/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    const config = {
      providers: { anthropic: { type: "anthropic", baseUrl: model.url } },
      models: { default: "anthropic/scripted" },
      connections: { shop: { command: process.execPath, args: [server], readTools: ["echo"] } },
      actions: "actions.ts",
    };
    write("actions.ts", actions);
    write("main.json", JSON.stringify(agent));
    write("main.config.json", JSON.stringify(config));
    const options = { ...installed, env: { ANTHROPIC_API_KEY: "test-key" } };
    const call = (...args) => reins([...args, "--config", "main.config.json"], options);

    const first = await call("run", "main.json", "--var", "topic=tides");
    expect(first.code, first.stderr).toBe(3);
    const [{ id }] = JSON.parse((await call("approvals", "--json")).stdout);
    const second = await call("approve", id, "--resume", "--compute", "process");
    expect(second.code, second.stderr).toBe(0);
    expect(JSON.parse(second.stdout)).toEqual({ published: "Echo: <DRAFT TIDES.>" });
    expect(model.requests).toHaveLength(1);
  });

  test("a shell command is parsed and judged", async () => {
    const { stdout } = await reins(["policy", "check", "shell", '{"command":"ls && git push"}', "--json"], installed);
    expect(JSON.parse(stdout)).toMatchObject({ decision: "ask", rule: expect.stringContaining("git push") });
  });

  test("serve gives the inspector and the API", async () => {
    const serving = start(["serve", "--port", "0", "--json"], installed);
    let printed = "";
    await serving.waitFor(({ stdout }) => {
      printed = stdout;
      return stdout.endsWith("}\n");
    });
    const address = JSON.parse(printed);
    const get = (path) => fetch(address.url + path, { headers: { authorization: `Bearer ${address.token}` } });
    expect(await (await get("/")).text()).toContain("page.js");
    expect((await get("/page.js")).status).toBe(200);
    expect(await (await get("/api/runs")).json()).toBeInstanceOf(Array);
  });
}
