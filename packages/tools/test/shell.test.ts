import { existsSync } from "node:fs";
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
