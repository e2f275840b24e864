import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { clearPlaceholders } from "../src/index.ts";
import { scratch, stage, unavailable } from "./support.ts";

const patiently = { timeout: 20_000, interval: 50 };
const processesWith = (mark) =>
  execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(mark));

function startHost(name, request, options = {}) {
  const args = ["--conditions=@reins/source", join(import.meta.dirname, "host.ts"), name, JSON.stringify(request)];
  const host = spawn(process.execPath, args, options);
  onTestFinished(() => void host.kill("SIGKILL"));
  return host;
}

/** Descriptor 40 is past a gap, so Node does not mark it to be closed on exec. */
function withDescriptor40(file) {
  const descriptor = openSync(file, "w");
  onTestFinished(() => closeSync(descriptor));
  return ["ignore", "pipe", "inherit", ...Array(37).fill("ignore"), descriptor];
}
const openDescriptors = 'for n in 3 4 5 9 10 40; do [ -e /dev/fd/$n ] && echo "open $n"; done; echo checked';

describe.skipIf(unavailable).each(["local", "none"])("the %s sandbox", (name) => {
  test("a host's kill -9 ends the command's tree and leaves the workspace clean", async () => {
    const { at, request } = stage();
    const mark = `61.${process.pid}`;
    const host = startHost(name, request(`sleep ${mark} | cat & setsid sleep ${mark} & touch begun; wait`));
    await vi.waitFor(() => expect(existsSync(at("begun"))).toBe(true), patiently);
    expect(processesWith(mark).length).toBeGreaterThan(2);
    host.kill("SIGKILL");
    await vi.waitFor(() => expect([processesWith(mark), readdirSync(at("."))]).toEqual([[], ["begun"]]), patiently);
  });

  test("so does a kill -9 at any moment just after the start", async () => {
    const { at, request } = stage();
    const mark = `62.${process.pid}`;
    for (const ms of [0, 10, 20, 30, 45, 70]) {
      const host = startHost(name, request(`sleep ${mark} & sleep ${mark}`));
      await once(host.stdout, "data");
      await sleep(ms);
      host.kill("SIGKILL");
    }
    await vi.waitFor(() => expect([processesWith(mark), readdirSync(at("."))]).toEqual([[], []]), patiently);
  });

  test("a host's kill -9 removes a scratch folder", async () => {
    const { at, request } = stage();
    const host = startHost(name, request("sleep 60", { scratch }), { env: { ...process.env, TMPDIR: at(".") } });
    await vi.waitFor(() => expect(readdirSync(at("."))).toHaveLength(1), patiently);
    host.kill("SIGKILL");
    await vi.waitFor(() => expect(readdirSync(at("."))).toEqual([]), patiently);
  });

  test("no descriptor that the host inherited reaches a command", async () => {
    const { at, request } = stage({ ".git/HEAD": "" });
    const host = startHost(name, request(openDescriptors), { stdio: withDescriptor40(at("log")) });
    expect(await text(host.stdout)).toBe("starting\nchecked\n");
  });
});

describe.skipIf(unavailable || process.platform !== "linux")("bubblewrap", () => {
  test("the host's keys are in no environment that a command can see", async () => {
    const { request } = stage();
    const script = "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline";
    const env = { ...process.env, OPENAI_API_KEY: "made-up-key" };
    const seen = await text(startHost("local", request(script, { env: { GIVEN: "yes" } }), { env }).stdout);
    expect(seen).toContain("GIVEN=yes\0");
    expect(seen).not.toContain("made-up-key");
  });

  test("a wrapped program keeps its folder, and inherits no stray descriptor", async () => {
    const { at, sandbox, confinement } = stage({ "server/a": "" });
    const { argv, dispose } = await sandbox.wrap(["sh", "-c", `pwd; ${openDescriptors}`], confinement);
    const child = spawn(argv[0], argv.slice(1), { cwd: at("server"), stdio: withDescriptor40(at("log")) });
    expect(await text(child.stdout)).toBe(`${at("server")}\nchecked\n`);
    await dispose();
    expect(readdirSync(at(".")).sort()).toEqual(["log", "server"]);
  });

  test("a command that ends takes no protection from one that goes on", async () => {
    const { at, sh, confinement } = stage();
    const long = sh(
      "touch begun; until [ -e go ]; do sleep 0.05; done; rmdir reins.config.ts; echo x >reins.config.ts",
    );
    await vi.waitFor(() => expect(existsSync(at("begun"))).toBe(true), patiently);
    const short = await Promise.all(Array.from({ length: 8 }, () => sh(":")));
    await clearPlaceholders(confinement);
    writeFileSync(at("go"), "");
    expect(short.map(({ exitCode }) => exitCode)).toEqual(Array(8).fill(0));
    expect((await long).exitCode).not.toBe(0);
    expect(readdirSync(at(".")).sort()).toEqual(["begun", "go"]);
  });

  test("placeholders left by a power cut are removed, unless someone has put them to use", async () => {
    const { at, confinement } = stage();
    for (const name of ["reins.config.ts", ".claude"]) mkdirSync(at(name), { mode: 0o1755 });
    mkdirSync(at(".codex"));
    writeFileSync(at(".claude/settings.json"), "{}");
    await clearPlaceholders(confinement);
    expect(readdirSync(at(".")).sort()).toEqual([".claude", ".codex"]);
    expect(readFileSync(at(".claude/settings.json"), "utf8")).toBe("{}");
  });
});
