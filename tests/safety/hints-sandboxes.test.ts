// Each test does what a sandbox's hint says, and sees that it helps.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fakeModal } from "@reins/modal-kit/testing";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import modalSandbox from "../../packages/sandboxes/modal/src/index.ts";
import { bash, canRunCode } from "../sandboxes/support.ts";
import { project } from "../support/cli.ts";
import { hasPodman, importImage, type TestImage } from "../support/containers.ts";
import { fullAuto, manifest, testHost } from "../support/host.ts";
import { needs } from "../support/services.ts";

const shell = (command = "true") => ({ id: "sh", type: "tool", tool: "shell", input: { command } });
const protecting = (...paths) => ({ ...fullAuto, safety: { ...fullAuto.safety, protected_paths: paths } });

/** The error of a run of one step, if it has one. */
async function errorOf(step, options = {}) {
  const { run } = await testHost(undefined, { workspace: project(), policy: fullAuto, ...options });
  return (await run(manifest([step]))).error;
}

const hinting = (text) => ({ hint: expect.stringContaining(text) });

afterEach(() => vi.unstubAllEnvs());

describe.runIf(canRunCode).each([
  ["local", () => "local"],
  ["Modal, on its fake", () => modalSandbox({}, fakeModal())],
])("the output of a code step (%s)", (_name, sandbox) => {
  test.each([
    ["maxFiles", "touch output/a output/b"],
    ["maxBytes", "printf ab >output/a"],
  ])("is kept once %s is raised", async (limit, code) => {
    const under = (most) =>
      errorOf(bash("write", code), { sandbox: sandbox(), artifacts: { type: "store", [limit]: most } });
    expect(await under(1)).toMatchObject(hinting(`\`artifacts.${limit}\``));
    expect(await under(2)).toBeUndefined();
  });

  test("is kept once its files have UTF-8 names", async () => {
    const named = (bytes) => errorOf(bash("write", `touch "output/$(printf '${bytes}')"`), { sandbox: sandbox() });
    expect(await named("caf\\351")).toMatchObject(hinting("UTF-8 names"));
    expect(await named("caf\\303\\251")).toBeUndefined();
  });
});

describe.runIf(canRunCode)("the local sandbox", () => {
  test("says to archive too many links, which no setting allows", async () => {
    const make = "mkdir many; seq 10001 | xargs ln -s -t many";
    const error = await errorOf(bash("write", `${make}; mv many output`));
    expect(error).toMatchObject(hinting("archive"));
    expect(error.hint).not.toContain("maxFiles");
    expect(await errorOf(bash("write", `${make}; tar czf output/many.tgz many`))).toBeUndefined();
  });

  test("runs a command that was too long once it is in a file", async () => {
    const script = `: ${"x".repeat(140_000)}`;
    const workspace = project({ "long.sh": script });
    expect((await errorOf(shell(script), { workspace })).message).toContain("put it in a file");
    expect(await errorOf(shell("sh long.sh"), { workspace })).toBeUndefined();
  });

  test("names the variable that holds a NUL character", async () => {
    const holding = (WORD) => errorOf(bash("run", ":", { environment: { WORD } }), { environment: ["WORD"] });
    expect(await holding("a\0b")).toMatchObject({ message: expect.stringContaining('"WORD"'), hint: "Remove it." });
    expect(await holding("ab")).toBeUndefined();
  });

  test("opens a workspace once no protected path covers it", async () => {
    const workspace = join(project({ "work/a": "" }), "work");
    const under = (path) => errorOf(shell(), { workspace, policy: protecting(path) });
    expect(await under(workspace)).toMatchObject(hinting("Narrow safety.protected_paths"));
    expect(await under(join(workspace, "a"))).toBeUndefined();
  });

  test("closes too many protected files by their folder, or leaves them out", async () => {
    const files = Array.from({ length: 1001 }, (_, index) => [`node_modules/${index}.key`, ""]);
    const workspace = project({ ...Object.fromEntries(files), "node_modules/open": "" });
    const under = (...paths) => errorOf(shell(), { workspace, policy: protecting(...paths) });
    const { hint } = await under("*.key");
    expect(await under("*.key", /a pattern like (\S+)\.$/.exec(hint)[1])).toBeUndefined();
    expect(hint).toContain("name whole folders");
    expect(await under("*.key", "node_modules/")).toBeUndefined();
  });

  test("runs beside too many repositories once their folder is protected, or outside the workspace", async () => {
    const workspace = project({ "app/a": "" });
    const copy =
      "git init -q --template= repos/0; mkdir repos/0/.git/hooks; seq 260 | xargs -I @ cp -r repos/0 repos/@";
    execFileSync("sh", ["-c", copy], { cwd: workspace });
    expect(await errorOf(shell(), { workspace })).toMatchObject(hinting("Set `workspace` to a smaller folder"));
    expect(await errorOf(shell(), { workspace: join(workspace, "app") })).toBeUndefined();
    expect(await errorOf(shell(), { workspace, policy: protecting("repos/") })).toBeUndefined();
  });

  test("says that the workspace is gone, and runs once it is back", async () => {
    const workspace = project();
    const { run } = await testHost(undefined, { workspace, policy: fullAuto });
    rmSync(workspace, { recursive: true });
    await expect(run(manifest([shell()]))).rejects.toMatchObject(hinting("Create it"));
    mkdirSync(workspace);
    expect((await run(manifest([shell()]))).error).toBeUndefined();
  });

  test("offers `sandbox: none` where bubblewrap is missing, and runs once it is installed", async () => {
    const bwrap = execFileSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).trim();
    const programs = project();
    symlinkSync("/bin/sh", join(programs, "sh"));
    vi.stubEnv("PATH", programs);
    expect(await errorOf(shell())).toMatchObject(hinting("`sandbox: none`"));
    expect(await errorOf(shell(), { sandbox: "none" })).toBeUndefined();
    symlinkSync(bwrap, join(programs, "bwrap"));
    expect(await errorOf(shell())).toBeUndefined();
  });
});

describe("the Modal sandbox, on its fake,", () => {
  /** A sandbox whose first command's output breaks off. */
  function losingOutput() {
    const fake = fakeModal();
    let isLost = false;
    async function create(spec) {
      const sandbox = await fake.create(spec);
      async function exec(...args) {
        const command = await sandbox.exec(...args);
        if (isLost) return command;
        isLost = true;
        return { ...command, stdout: new ReadableStream({ pull: (stream) => stream.error(new Error("reset")) }) };
      }
      return { ...sandbox, exec };
    }
    return modalSandbox({}, { ...fake, create });
  }

  test("gets lost output with a resume, or a retry", async () => {
    const { run, resume } = await testHost(undefined, { workspace: project(), sandbox: losingOutput() });
    const { runId, error } = await run(manifest([bash("say", "echo hi")]));
    expect(error.hint).toBe("Resume the run, or give the step a `retry`.");
    expect(await resume(runId)).toMatchObject({ output: "hi\n" });
    expect(await errorOf(bash("say", "echo hi", { retry: 1 }), { sandbox: losingOutput() })).toBeUndefined();
  });

  test.runIf(canRunCode)("leaves `shell` to another sandbox", async () => {
    const { hint } = await errorOf(shell(), { sandbox: modalSandbox({}, fakeModal()) });
    expect(await errorOf(shell(), { sandbox: /set `sandbox` to (\w+)/.exec(hint)[1] })).toBeUndefined();
  });
});

describe.runIf(needs("Podman", hasPodman))("the Docker sandbox", () => {
  let image: TestImage;
  beforeAll(() => {
    image = importImage();
    return image.remove;
  });

  function inContainer(step, settings = {}, options = {}) {
    for (const [name, value] of Object.entries(image.env)) vi.stubEnv(name, value);
    return errorOf(step, { sandbox: { type: "docker", ...image.options, ...settings }, ...options });
  }

  test("runs once it has an engine that is installed and started, and an image", async () => {
    const command = join(project(), "engine");
    const missing = await inContainer(shell(), { command });
    expect(missing).toMatchObject(hinting("name another in `sandbox.command`, such as podman"));

    const script = '[ -e "$0.started" ] && exec podman "$@"; echo "Cannot connect to the daemon" >&2; exit 1';
    writeFileSync(command, `#!/bin/sh\n${script}`, { mode: 0o755 });
    expect(await inContainer(shell(), { command })).toMatchObject(hinting("Start the engine"));

    writeFileSync(`${command}.started`, "");
    const absent = await inContainer(shell(), { command, image: "localhost/reins-absent" });
    expect(absent).toMatchObject(hinting("the image has been pulled"));
    expect(await inContainer(shell(), { command })).toBeUndefined();
  });

  test("passes on a variable once a shell can hold its name", async () => {
    const named = (name) =>
      inContainer(bash("run", ":", { environment: { [name]: "1" } }), {}, { environment: [name] });
    expect(await named("A-B")).toMatchObject(hinting("Use letters, digits and `_`"));
    expect(await named("A_B")).toBeUndefined();
  });

  test("closes a protected file whose name is not UTF-8 once that is in a folder", async () => {
    const workspace = project();
    const options = { workspace, policy: protecting("*.key") };
    execFileSync("sh", ["-c", `touch "$(printf 'caf\\351.key')"`], { cwd: workspace });
    expect(await inContainer(shell(), {}, options)).toMatchObject(hinting("move it into a folder"));
    execFileSync("sh", ["-c", "mkdir keys; mv *.key keys"], { cwd: workspace });
    expect(await inContainer(shell(), {}, options)).toBeUndefined();
  });
});
