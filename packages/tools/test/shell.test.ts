import { existsSync, symlinkSync } from "node:fs";
import { localSandbox, unconfined } from "@reins/sandbox-local";
import { expect, onTestFinished, test, vi } from "vitest";
import { workspaceWith } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });
const plain = { sandbox: async () => unconfined() };
const [noSandbox] = process.env.CI ? [] : await localSandbox().check();

test("a failing command is a result, and Bash runs it in the workspace", async () => {
  const { call, preview } = workspaceWith({ a: "text" }, plain);
  const command = "cat; cat <(cat a); echo oops >&2; exit 3";
  expect(await preview("shell", { command })).toBe(command);
  expect(await call("shell", { command })).toEqual({ exitCode: 3, stdout: "text", stderr: "oops\n" });
});

test("a command inherits only allow-listed variables", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", "key").stubEnv("WANTED", "yes");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { call } = workspaceWith({}, { ...plain, environment: ["WANTED"] });
  expect((await call("shell", { command: "echo $WANTED.$ANTHROPIC_API_KEY" })).stdout).toBe("yes.\n");
});

test("a timeout gives the output so far and the cause, though a grandchild holds the pipe", async () => {
  const { call } = workspaceWith({}, plain);
  const input = { command: "echo started; sleep 300 & sleep 300", timeoutMs: 200_000 };
  expect(await call("shell", input, { constraints: { timeoutMs: 2000 } })).toMatchObject({
    stdout: "started\n",
    stopped: "timeout",
    note: expect.stringContaining("2000 ms"),
  });
});

test("24 MB of output is kept for paging, unless a constraint cuts it", async () => {
  const { call } = workspaceWith({}, plain);
  const input = { command: "head -c 24000000 /dev/zero | tr '\\0' x" };
  expect((await call("shell", input)).stdout.length).toBe(24_000_000);
  const cut = await call("shell", input, { constraints: { maxOutputBytes: 1000 } });
  expect(cut.truncated).toBe(true);
  expect(cut.stdout.length).toBeLessThan(1200);
});

test("the sandbox hides protected files, and a constraint makes it read-only", async ({ skip }) => {
  skip(Boolean(noSandbox), noSandbox?.message);
  const { at, call } = workspaceWith({ ".env": "hunter2" });
  expect((await call("shell", { command: "cat .env; touch first" })).stdout).toBe("");
  await call("shell", { command: "touch second" }, { constraints: { sandbox: { readOnly: true } } });
  expect([existsSync(at("first")), existsSync(at("second"))]).toEqual([true, false]);
});

test("a command runs in its cwd, whose name is never run, and an approver sees where that really is", async () => {
  const name = "-a $(touch ran) 'b";
  const { at, tool, call, preview } = workspaceWith({ [`${name}/file`]: "inside" }, plain);
  symlinkSync(at(name), at("link"));
  const input = { command: "cat file", cwd: "link" };
  expect(await call("shell", input)).toEqual({ exitCode: 0, stdout: "inside", stderr: "" });
  expect(existsSync(at("ran"))).toBe(false);
  expect(await preview("shell", input)).toBe(`# In the folder ${name}\ncat file`);
  expect((await tool("shell").inspect(input)).paths).toEqual([{ path: at("link"), real: at(name), access: "read" }]);
  expect(await tool("shell").inspect({ command: "ls", cwd: "." })).toEqual({ command: "ls" });
});

test("a command does not run if its cwd is missing, a file, outside, or no longer what was authorized", async () => {
  const { at, outside, tool, call } = workspaceWith({ "a/file": "" }, plain);
  const codeIn = (cwd, context) => call("shell", { command: "touch ran", cwd }, context).catch(({ code }) => code);
  const facts = await tool("shell").inspect({ command: "touch ran", cwd: "link" });
  symlinkSync(outside, at("link"));
  expect(await codeIn("absent")).toBe("FILE_NOT_FOUND");
  expect(await codeIn("a/file")).toBe("INVALID_ARGUMENTS");
  expect(await codeIn("link")).toBe("DENIED");
  expect(await codeIn("link", { facts })).toBe("PATH_CHANGED");
  expect([at("ran"), `${outside}/ran`].filter(existsSync)).toEqual([]);
});

test("a model is told that the network is off when a confined command fails or times out", async ({ skip }) => {
  skip(Boolean(noSandbox), noSandbox?.message);
  const { show, call } = workspaceWith({ "a/file": "inside" });
  expect(await show("shell", { command: "cat file", cwd: "a" })).toBe("Exit code 0\ninside");
  expect(await show("shell", { command: "echo no >&2; exit 6" })).toMatch(
    /^Exit code 6\n\[The network is off\..*\]\n\[stderr\]\nno$/,
  );
  expect(await show("shell", { command: "sleep 60", timeoutMs: 200 })).toMatch(/timed out.*The network is off/);
  expect(await call("shell", { command: "exit 6" }, { exact: true })).toEqual({ exitCode: 6, stdout: "", stderr: "" });
  expect(await workspaceWith({}, plain).show("shell", { command: "exit 6" })).toBe("Exit code 6\n[No output.]");
});

test("a model gets no colour codes, and a step gets them all", async () => {
  const { call } = workspaceWith({}, plain);
  const input = { command: "say() { printf '\\033[1;31m\\033[KFAIL\\033[m [2m'; }; say; say >&2" };
  expect(await call("shell", input)).toMatchObject({ stdout: "FAIL [2m", stderr: "FAIL [2m" });
  expect((await call("shell", input, { exact: true })).stdout).toBe("\x1b[1;31m\x1b[KFAIL\x1b[m [2m");
});
