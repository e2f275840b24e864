import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sandboxSuite } from "@reins/testkit";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { project } from "../../../../tests/support/cli.ts";
import { hasPodman, importImage, type TestImage } from "../../../../tests/support/containers.ts";
import { needs } from "../../../../tests/support/services.ts";
import { createArguments } from "../src/arguments.ts";
import dockerSandbox from "../src/index.ts";
import { optionsSchema } from "../src/options.ts";

const request = (script, { confinement, ...more } = {}) => ({
  argv: ["sh", "-c", script],
  env: {},
  timeoutMs: 40_000,
  maxOutputBytes: 100_000,
  signal: new AbortController().signal,
  confinement: {
    workspace: project(),
    home: project(),
    writable: true,
    network: false,
    protectedPaths: [],
    readOnlyPaths: [],
    hiddenPaths: [],
    ...confinement,
  },
  ...more,
});

describe.runIf(needs("Podman and a static busybox", hasPodman))("on Podman", () => {
  let image: TestImage;
  let sandbox: ReturnType<typeof dockerSandbox>;
  beforeAll(() => {
    image = importImage();
    for (const [name, value] of Object.entries(image.env)) vi.stubEnv(name, value);
    sandbox = dockerSandbox({ ...image.options, cpus: 1, processes: 40, memoryMiB: 128 });
  });
  afterAll(() => {
    const left = image.containers();
    image.remove();
    expect(left).toEqual([]);
  });

  const subject = { open: () => sandbox, workspace: true, confines: true, limitsMemory: true };
  for (const { name, run } of sandboxSuite(subject)) test.concurrent(name, { timeout: 120_000 }, run);

  test("the root is read-only, no capability is held, and the limits are the kernel's", async () => {
    const limits = "memory.max pids.max cpu.max memory/memory.limit_in_bytes pids/pids.max cpu/cpu.cfs_quota_us";
    const script = `touch /bin/new; grep -E 'CapBnd|NoNewPrivs' /proc/self/status; cd /sys/fs/cgroup; cat ${limits}`;
    const { stdout, stderr } = await sandbox.exec(request(script));
    expect(stderr).toContain("Read-only file system");
    expect(stdout).toMatch(/^CapBnd:\s0+\nNoNewPrivs:\s1\n134217728\n40\n100000\b/);
  });

  test("commas and quotes in paths stay part of them", async () => {
    const workspace = join(project(), 'a,readonly "b"=c');
    mkdirSync(workspace);
    writeFileSync(join(workspace, "x,y.key"), "secret");
    const confinement = { workspace, protectedPaths: ["*.key"] };
    await sandbox.exec(request("{ cat x,y.key; echo ran; } >made", { confinement }));
    expect(readFileSync(join(workspace, "made"), "utf8")).toBe("ran\n");
  });

  test("a step that fills the disk is stopped then, and not when its time is up", async () => {
    const scratch = { files: [], maxFiles: 1, maxBytes: 1 };
    const filling = request("fallocate -l 1100M big && sleep 600", { scratch, timeoutMs: 600_000 });
    await expect(sandbox.exec(filling)).rejects.toMatchObject({ code: "OUTPUT_LIMIT" });
  });

  test("the tracked files of a protected folder look forbidden, which git does not take for deleted", async () => {
    const workspace = project();
    execFileSync("sh", ["-c", "mkdir keys certs; touch keys/a certs/a; git init -q; git add keys"], { cwd: workspace });
    const confinement = { workspace, protectedPaths: ["keys/", "certs/"] };
    const { stderr } = await sandbox.exec(request("stat keys/a certs/a", { confinement }));
    expect(stderr).toMatch(/keys\/a.*Permission denied\n.*certs\/a.*No such file/);
  });

  test("an image that is not here is named, and never pulled", async () => {
    const lacking = dockerSandbox({ ...image.options, images: { python: "localhost/reins-absent" } });
    expect(await lacking.check()).toMatchObject([
      { hint: expect.stringContaining("podman pull localhost/reins-absent") },
    ]);
    await expect(lacking.exec(request(":", { language: "python" }))).rejects.toMatchObject({
      code: "SANDBOX_UNAVAILABLE",
    });
  });
});

test("the network is given only if the confinement has it, and never to a code step", () => {
  const networkOf = (options, network, scratch) =>
    createArguments(optionsSchema.parse(options), request(":", { confinement: { network }, scratch }), {
      mounts: [],
      cwd: "/step",
      rootless: false,
    }).find((argument) => argument.startsWith("--network"));
  expect(networkOf({}, true)).toBeUndefined();
  expect(networkOf({ network: "egress" }, true)).toBe("--network=egress");
  expect(networkOf({ network: "egress" }, false)).toBe("--network=none");
  expect(networkOf({ network: "egress" }, true, { files: [] })).toBe("--network=none");
});

test.each([
  [{ MemoryLimit: true, CpuCfsQuota: true, PidsLimit: false }, "warning", "cannot limit processes"],
  [{ ServerErrors: ["Cannot connect to the daemon"] }, "error", "Cannot connect to the daemon"],
])("an engine whose info is %j gets a %s", async (info, severity, message) => {
  const command = join(project(), "docker");
  writeFileSync(command, `#!/bin/sh\necho '${JSON.stringify(info)}'`, { mode: 0o755 });
  expect(await dockerSandbox({ command }).check()).toMatchObject([
    { severity, message: expect.stringContaining(message) },
  ]);
});

test("without the command nothing runs", async () => {
  const sandbox = dockerSandbox({ command: "no-such-engine" });
  expect(await sandbox.check()).toMatchObject([{ severity: "error" }]);
  await expect(sandbox.exec(request(":"))).rejects.toMatchObject({ code: "SANDBOX_UNAVAILABLE" });
});

test.each([
  [{ image: "--privileged" }, "sandbox.image: Give an image's name"],
  [{ memory: 512 }, "sandbox.memory: There is no such option"],
  [{ images: { ruby: "ruby" } }, "sandbox.images.ruby"],
])("the options %j are refused", (options, message) => {
  expect(() => dockerSandbox(options)).toThrow(message);
});
