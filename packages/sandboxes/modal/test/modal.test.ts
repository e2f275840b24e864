import { fakeModal } from "@reins/modal-kit/testing";
import { sandboxSuite } from "@reins/testkit";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import modalSandbox from "../src/index.ts";

const confinement = {
  workspace: "/workspace",
  home: "/home",
  writable: true,
  network: true,
  protectedPaths: [],
  readOnlyPaths: [],
  hiddenPaths: [],
};
const file = (name, text) => ({ name, content: new TextEncoder().encode(text) });
const request = (script, { files = [], maxFiles = 10, maxBytes = 1000, ...more } = {}) => ({
  argv: ["sh", "-c", script],
  env: {},
  confinement,
  scratch: { files, maxFiles, maxBytes },
  timeoutMs: 30_000,
  maxOutputBytes: 1000,
  signal: new AbortController().signal,
  ...more,
});
const copies = request("mkdir output/a; cat input/x >output/a/y; cat; echo $WORD; echo no >&2; exit 3", {
  files: [file("input/x", "é,1")],
  env: { WORD: "it's", PATH: "/only/on/the/host" },
});
const copied = { exitCode: 3, stdout: "it's\n", stderr: "no\n", files: [file("a/y", "é,1")] };

describe("on the fake", () => {
  function setUp(options = {}) {
    const fake = fakeModal();
    onTestFinished(() => expect(fake.running()).toEqual([]));
    return { fake, ...modalSandbox(options, fake) };
  }

  for (const { name, run } of sandboxSuite({ open: () => modalSandbox({}, fakeModal()) })) test.concurrent(name, run);

  test("files go in and come back", async () => {
    expect(await setUp().exec(copies)).toEqual(copied);
  });

  test("the Sandbox is offline, bounded, on its language's image, and ends by itself", async () => {
    const { fake, exec } = setUp({ images: { python: "python:3.13-slim" }, cpus: 2 });
    await exec(request(":", { language: "python", memoryBytes: 256 * 2 ** 20 }));
    await exec(request(":", { language: "bash" }));
    expect(fake.specs).toMatchObject([
      {
        image: "python:3.13-slim",
        blockNetwork: true,
        cpu: 2,
        memoryMiB: 256,
        timeoutMs: 630_000,
        idleTimeoutMs: 60_000,
      },
      { image: "node:24-bookworm", memoryMiB: 2048 },
    ]);
  });

  test("a command is stopped by its time or its signal, with its output so far", async () => {
    const { fake, exec } = setUp();
    expect(await exec(request("echo early; sleep 60", { timeoutMs: 1500 }))).toMatchObject({
      stopped: "timeout",
      stdout: "early\n",
    });
    const controller = new AbortController();
    const running = exec(request("sleep 60", { signal: controller.signal }));
    await vi.waitFor(() => expect(fake.running()).toHaveLength(1));
    controller.abort();
    expect(await running).toMatchObject({ stopped: "aborted", files: [] });
  });

  test("long output is cut, and a kill counts as lack of memory", async () => {
    const { exec } = setUp();
    expect(await exec(request("seq 100000"))).toMatchObject({
      truncated: true,
      stdout: expect.stringMatching(/100000\n$/),
    });
    expect(await exec(request("kill -KILL $$"))).toMatchObject({ stopped: "memory" });
  });

  test.each([
    "ln -s ../x output/link; ln -s .. output/up; mkfifo output/pipe",
    "rmdir output; ln -s . output",
    "rmdir output",
  ])("nothing is collected after `%s`", async (script) => {
    expect(await setUp().exec(request(script, { files: [file("x", "outside")] }))).toMatchObject({
      exitCode: 0,
      files: [],
    });
  });

  test.each([
    ["touch output/a output/b output/c", { maxFiles: 2 }, "2 files"],
    ["printf 123 >output/a; printf 123 >output/b", { maxBytes: 5 }, "5 bytes"],
    [":", { files: [file("../x", "")] }, "leads out"],
  ])("`%s` with %j is refused", async (script, more, message) => {
    await expect(setUp().exec(request(script, more))).rejects.toThrow(message);
  });

  test("a command that needs the workspace is refused before anything is billed", async () => {
    const { fake, exec } = setUp();
    await expect(exec(request("ls", { scratch: undefined }))).rejects.toMatchObject({
      code: "SANDBOX_UNAVAILABLE",
      // The modal compute refuses worktrees, so this is the only way to run `shell` there.
      hint: expect.stringContaining("compute.sharedWorkspace"),
    });
    expect(fake.specs).toEqual([]);
  });

  test("a misspelt option is refused", () => {
    expect(() => setUp({ imagee: "x" })).toThrow('sandbox.imagee: There is no such option. Did you mean "image"?');
  });
});

test.runIf(process.env.MODAL_TOKEN_ID)("files go in and come back on Modal itself", { timeout: 600_000 }, async () => {
  const sandbox = modalSandbox({ image: "debian:bookworm-slim" });
  onTestFinished(() => sandbox.close());
  expect(await sandbox.check()).toEqual([]);
  expect(await sandbox.exec(copies)).toEqual(copied);
});

describe("when Modal never answers", () => {
  const never = () => new Promise(() => {});
  const noAnswer = { message: expect.stringContaining("no answer") };
  async function after(ms, start) {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const outcome = start().catch((error) => error);
    await vi.advanceTimersByTimeAsync(ms);
    vi.useRealTimers();
    return outcome;
  }

  test("a step fails, and the check says why", async () => {
    const { exec, check } = modalSandbox({}, { ...fakeModal(), create: never, find: never });
    expect(await after(600_000, () => exec(request(":")))).toMatchObject({ code: "MODAL_FAILED", ...noAnswer });
    expect(await after(60_000, check)).toMatchObject([noAnswer]);
  });

  test("a step fails though its Sandbox can be neither used nor ended", async () => {
    const fake = fakeModal();
    const sandbox = await fake.create({ app: "reins", image: "any", blockNetwork: true, timeoutMs: 60_000 });
    onTestFinished(sandbox.terminate);
    const create = async () => ({ ...sandbox, makeDirectory: never, terminate: never });
    const { exec } = modalSandbox({}, { ...fake, create });
    expect(await after(120_000, () => exec(request(":")))).toMatchObject(noAnswer);
  });

  test("a cancelled step does not wait for its Sandbox", async () => {
    const stop = new AbortController();
    const result = modalSandbox({}, { ...fakeModal(), create: never }).exec(request(":", { signal: stop.signal }));
    stop.abort();
    expect(await result).toMatchObject({ stopped: "aborted" });
  });
});
