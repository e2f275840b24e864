import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { awkward, folder, isRunning, open, patiently, reference, startHost } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });
const logOf = ({ cwd }) => readFileSync(join(cwd, "server.log"), "utf8");

test("the reference filesystem server writes, reads and reports a refusal", async () => {
  const root = folder();
  const files = await open({ command: process.execPath, args: [reference("server-filesystem"), root] });
  const path = join(root, "note.txt");
  await files.call("write_file", { path, content: "tides" });
  expect(await files.call("read_text_file", { path })).toEqual({ content: "tides" });
  await expect(files.call("read_text_file", { path: join(root, "absent") })).rejects.toMatchObject({
    code: "TOOL_FAILED",
    message: expect.stringContaining("ENOENT"),
  });
});

test("the reference everything server gives text, structured results, images and links", async () => {
  const all = await open({ command: process.execPath, args: [reference("server-everything")] });
  expect(await all.call("echo", { message: "hi" })).toBe("Echo: hi");
  expect(await all.call("get-structured-content", { location: "Chicago" })).toHaveProperty("temperature");
  expect((await all.run("get-tiny-image")).media).toMatchObject([{ type: "image", mediaType: "image/png" }]);
  expect(await all.call("get-resource-links", { count: 1 })).toMatch(/\]\(demo:/);
});

test("every tool of a paged list is callable, through noise on standard output", async () => {
  const { tools, call } = await open(awkward("--many", "--noisy"));
  expect(tools).toHaveLength(45);
  const names = tools.map(({ remoteName }) => remoteName);
  expect(await Promise.all(names.map((name) => call(name)))).toEqual(names);
});

test("a list that never ends is cut short, and says so", async () => {
  const { tools, warnings } = await open(awkward("--endless"));
  expect(tools).toHaveLength(200);
  expect(warnings).toEqual([expect.stringMatching(/"tracker" lists over 200 pages/)]);
});

test("only the host says which tools read, whatever the server claims", async () => {
  const { tools, warnings } = await open({ ...awkward(), tools: ["pid", "die", "evn"], readTools: ["pid", "env"] });
  expect(tools).toMatchObject([
    { id: "tracker__pid", name: "tracker__pid", realm: "tracker", source: "mcp", kind: "read", recovery: "retry" },
    { id: "tracker__die", kind: "write", recovery: "ask" },
  ]);
  expect(warnings).toEqual(['The connection "tracker" has no tool "evn". Did you mean "env"?']);
  expect((await open({ ...awkward(), mode: "read", readTools: ["env"] })).tools).toMatchObject([{ remoteName: "env" }]);
});

test("a server gets only the environment that it is given", async () => {
  const { call } = await open({ ...awkward(), env: { OWN: "1" } }, { env: { BASE: "2" } });
  const env = JSON.parse(await call("env"));
  expect(env).toMatchObject({ OWN: "1", BASE: "2" });
  expect(env).not.toHaveProperty("HOME");
});

test("an error result is thrown, and a 24 MB result arrives", async () => {
  const { call } = await open(awkward());
  await expect(call("fail")).rejects.toThrow("No such ticket.");
  expect((await call("huge")).length).toBe(24_000_000);
});

test("a call that the server dies in fails by name and is not repeated; the next reconnects", async () => {
  const server = await open(awkward());
  const child = await server.call("child");
  await expect(server.call("die")).rejects.toThrow(/"tracker" was lost.*code 7.*out of cheese/s);
  const [first, second] = await Promise.all([server.call("pid"), server.call("pid")]);
  expect(first).toBe(second);
  expect(logOf(server)).toBe("die\n");
  await expect.poll(() => isRunning(child), patiently).toBe(false);
});

test("a server that never shakes hands is given up, with its standard error but not its key", async () => {
  const starting = open({ ...awkward("--mute"), env: { API_KEY: "key-123456" }, connectTimeoutMs: 4000 });
  await expect(starting).rejects.toThrow(/"tracker".*4000 ms.*unknown option --mute, with key \[redacted\]/s);
});

test("a missing program is named", async () => {
  await expect(open({ command: "reins-no-such-program" })).rejects.toThrow("reins-no-such-program was not found");
});

test("a hung server times out and is replaced", async () => {
  const { call } = await open({ ...awkward(), toolTimeoutMs: 2000 });
  const before = await call("pid");
  await expect(call("freeze")).rejects.toMatchObject({ code: "TOOL_TIMEOUT" });
  expect(await call("pid")).not.toBe(before);
  expect(isRunning(before)).toBe(false);
});

test("cancelling tells the server and keeps the session", async () => {
  const server = await open(awkward());
  const cancel = new AbortController();
  const waiting = server.call("silent", {}, cancel.signal);
  const pid = await server.call("pid");
  cancel.abort(new Error("enough"));
  await expect(waiting).rejects.toThrow("enough");
  expect(await server.call("pid")).toBe(pid);
  expect(logOf(server)).toBe("cancelled\n");
});

test("closing ends a stubborn server and its children, for good", async () => {
  const { call, close } = await open(awkward("--stubborn"));
  const pids = [await call("pid"), await call("child")];
  expect(pids.filter(isRunning)).toHaveLength(2);
  await close();
  await expect.poll(() => pids.filter(isRunning), patiently).toEqual([]);
  await expect(call("pid")).rejects.toThrow("is closed");
});

test.each([
  ["is killed", true],
  ["has nothing left to do, and so exits", false],
])("a server and its children end when the host %s", async (_, linger) => {
  const calls = ["pid", "child"].map((name) => [name, {}]);
  const { host, exited, outputs } = await startHost({ config: awkward("--stubborn"), calls, linger });
  if (linger) host.kill("SIGKILL");
  expect(await exited).toEqual(linger ? [null, "SIGKILL"] : [0, null]);
  await expect.poll(() => outputs.filter(isRunning), patiently).toEqual([]);
});

test("the watchdog takes no program from the front of the host's PATH, which may be in a workspace", async () => {
  const programs = folder();
  writeFileSync(join(programs, "sleep"), '#!/bin/sh\n: >"$0.ran"\n', { mode: 0o755 });
  vi.stubEnv("PATH", `${programs}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { host, outputs } = await startHost({ config: awkward("--stubborn"), calls: [["pid", {}]], linger: true });
  host.kill("SIGKILL");
  await expect.poll(() => outputs.filter(isRunning), patiently).toEqual([]);
  expect(readdirSync(programs)).toEqual(["sleep"]);
});

test("a server is wrapped only if its connection asks for the sandbox", async () => {
  const dispose = vi.fn();
  const wrap = async (argv) => ({ argv: ["env", "WRAPPED=1", ...argv], dispose });
  expect(await (await open(awkward(), { wrap })).call("env")).not.toContain("WRAPPED");
  const confined = await open({ ...awkward(), sandbox: true }, { wrap });
  expect(await confined.call("env")).toContain("WRAPPED");
  await confined.close();
  expect(dispose).toHaveBeenCalledOnce();
});

test.each([
  [{}, "exactly one"],
  [{ command: "x", sandbox: true }, "asks for a sandbox"],
  [{ command: "x", headers: { a: "b" } }, "sets headers"],
  [{ url: "file:///x" }, "not a plain http"],
  [{ url: "http://127.0.0.1/", auth: { type: "oauth", profile: "p" } }, "no credentials callback"],
])("a setting that could not take effect is refused: %j", async (config, message) => {
  await expect(open(config)).rejects.toThrow(message);
});
