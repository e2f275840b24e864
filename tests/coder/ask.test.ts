import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openHost } from "@reins/host";
import { expect, onTestFinished, test } from "vitest";
import { modelServer } from "../runtimes/support.ts";
import { project, reins, start } from "../support/cli.ts";
import { harnessName, scriptedHarness } from "../support/harness.ts";
import { testHost } from "../support/host.ts";
import { git, repositoryWith } from "./support.ts";

/** A key, and the address of a scripted service in place of the vendor's. */
async function withKey(script) {
  const { url, requests } = await modelServer(script);
  return { requests, env: { ANTHROPIC_API_KEY: "key-of-the-test", ANTHROPIC_BASE_URL: url } };
}

async function hostIn(cwd) {
  const host = await openHost({ cwd });
  onTestFinished(() => host.close());
  return host;
}

test("with a key alone, ask works on the whole repository from a sub-folder, and an edit asks", async () => {
  const root = repositoryWith();
  const edit = { name: "edit", input: { path: "src/sum.js", old: "a - b", new: "a + b" } };
  const { env, requests } = await withKey([{ calls: [edit] }, "Fixed."]);
  const options = { cwd: join(root, "test"), env };

  const input = Buffer.from("\uFEFFgot {{ -1 }}\r\nwanted \x1b[32m5\x1b[39m", "utf16le");
  const asked = await reins(["ask", "Fix {{ sum }}.", "--json"], { ...options, input });
  expect(asked.code, asked.stderr).toBe(3);
  expect(requests[0].prompt).toContain("Fix {{ sum }}.\n\ngot {{ -1 }}\nwanted 5");
  expect(requests[0].instructions).toContain('The user is in the sub-folder "test"');
  expect(requests[0].tools).toEqual(expect.arrayContaining(["read", "edit", "write", "glob", "grep", "shell"]));
  expect(existsSync(join(root, "test/.reins"))).toBe(false);

  const { approval } = asked.events.find(({ type }) => type === "approval.requested");
  expect(await reins(["approve", approval.id, "--resume"], options)).toMatchObject({ code: 0, stdout: "Fixed.\n" });
  expect(git(root, "status", "--porcelain")).toBe(" M src/sum.js\n");
});

test("standard input that is open and silent is given up, unless --stdin says to wait", async () => {
  const { env } = await withKey(({ prompt }) => prompt);
  const waiting = start(["ask", "Explain.", "--stdin"], { cwd: project(), env });
  const silent = await start(["ask", "Hello."], { cwd: project(), env }).result;
  expect(silent).toMatchObject({ code: 0, stdout: expect.stringContaining("Hello.") });
  expect(silent.stderr).toContain("Nothing came on standard input");

  await waiting.waitFor(({ stderr }) => stderr.includes("Waiting for standard input"));
  waiting.child.stdin.end("late");
  expect((await waiting.result).stdout).toContain("Explain.\n\nlate");
});

test.each([
  ["larger than 1 MiB", ["Read."], "x".repeat(2 ** 20 + 1)],
  ["is not text", ["Read."], "PK\u0003\u0004\0\0"],
  ["not told what to do", [], " \n"],
])("ask refuses input that is no use: %s", async (message, args, input) => {
  const result = await reins(["ask", ...args], { cwd: project(), input });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("a copy of the coder is the same Expert, and takes its place once it is changed", async () => {
  const { url, requests } = await modelServer(["Done."]);
  const providers = { local: { type: "openai-compatible", baseUrl: url } };
  const host = await hostIn(project({ "reins.config.yaml": { providers, models: { default: "local/scripted" } } }));
  const pinned = async () => {
    const run = await host.ask("Go.");
    await run.result();
    return requests.at(-1).body;
  };

  const builtIn = await pinned();
  const { file } = await host.copyExpert("coder");
  expect(await pinned()).toEqual(builtIn);

  writeFileSync(file, readFileSync(file, "utf8").replace("name: coder", "name: coder\ntools: Read"));
  await pinned();
  expect(requests.at(-1).tools).toEqual(["read"]);
  await expect(host.copyExpert("coder")).rejects.toThrow(file);

  // The built-in one has more tools, so it must not stand in for a copy that is broken.
  writeFileSync(file, "---\nname: coder\ntools: [Read\n---\nRead.");
  await expect(host.ask("Go.")).rejects.toMatchObject({ problems: [expect.objectContaining({ file })] });
});

test("with no model, the coder runs on a harness, and with one it does not", async () => {
  const runtimes = { [harnessName]: scriptedHarness(() => ({ text: "From the harness." })) };
  const workspace = project();
  for (const [models, output] of [
    [{ models: {} }, "From the harness."],
    [{}, "From the model."],
  ]) {
    const { host } = await testHost(["From the model."], { runtimes, workspace, ...models });
    expect(await (await host.ask("Go.")).result()).toMatchObject({ output });
  }
});
