import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { localSandbox } from "../src/index.ts";
import { scratch, stage, unavailable } from "./support.ts";

const env = { GIT_CONFIG_GLOBAL: "/dev/null", PATH: process.env.PATH };
const commit = "git -c user.name=A -c user.email=a@example.com commit -qm change";

async function listen(...address) {
  const server = createServer((socket) => socket.end("reached")).listen(...address);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address();
}
const connect = (target) => ({
  argv: [
    "node",
    "-e",
    `net.connect(${JSON.stringify(target)}).on("error", () => console.log("refused")).pipe(process.stdout)`,
  ],
});

function repository(files) {
  const staged = stage(files);
  const outside = (script) => execFileSync("sh", ["-c", script], { cwd: staged.at("."), env, encoding: "utf8" });
  outside("git init -q");
  return { ...staged, outside };
}

describe.skipIf(unavailable)("the local sandbox", () => {
  test("loopback is reached only with the network on, and never from a scratch folder", async () => {
    const { sh } = stage();
    const client = connect({ host: "127.0.0.1", port: (await listen(0, "127.0.0.1")).port });
    const online = { ...client, confinement: { network: true } };
    expect((await sh("", online)).stdout).toBe("reached");
    expect((await sh("", client)).stdout).toBe("refused\n");
    expect((await sh("", { ...online, scratch })).stdout).toBe("refused\n");
  });

  test("a Unix socket in the temporary folder is out of reach", async () => {
    const path = await listen(stage().at("socket"));
    expect((await stage().sh("", connect({ path }))).stdout).toBe("refused\n");
  });

  test("a protected file is closed to a program that no parser understands", async () => {
    const { sh } = stage({ ".env": "secret", open: "open" });
    const code = 'for (const name of ["open", ".env"]) console.log(fs.readFileSync(name, "utf8"))';
    expect((await sh("", { argv: ["node", "-e", code] })).stdout.trim()).toBe("open");
  });

  test("patterns under ~ are closed, and a negated one stays open", async () => {
    const { sh } = stage({ "home/.ssh/id": "secret", ".env.local": "secret", ".env.example": "example" });
    const confinement = { protectedPaths: ["~/.ssh/**", ".env.*", "!.env.example"] };
    expect((await sh("cat ~/.ssh/id .env.*", { confinement })).stdout).toBe("example");
  });

  test.each([
    ["python3", "-c", "import time\nheld = [b'x' * 2**20 for _ in range(SIZE)]\ntime.sleep(WAIT)"],
    ["node", "-e", "const held = Buffer.alloc(SIZE * 2 ** 20, 1); setTimeout(() => held.length, WAIT * 1000)"],
    ["bash", "-c", "printf -v held '%*s' $((SIZE * 2 ** 20)) ''; sleep WAIT; :"],
  ])("%s runs within a memory limit, and is stopped beyond it", async (program, flag, code) => {
    const run = (size, wait) => {
      const argv = [program, flag, code.replace("SIZE", size).replace("WAIT", wait)];
      return stage().sh("", { argv, scratch, memoryBytes: 96 * 2 ** 20 });
    };
    expect(await run(4, 0.3)).toMatchObject({ exitCode: 0 });
    expect((await run(200, 30)).stopped).toBe("memory");
  });

  test("too many protected files are refused, and a folder of them is one mask", async () => {
    const { sh } = stage(Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [`keys/${n}.pem`, "secret"])));
    await expect(sh(":", { confinement: { protectedPaths: ["*.pem"] } })).rejects.toMatchObject({
      code: "SANDBOX_UNAVAILABLE",
      hint: expect.stringContaining("whole folders"),
    });
    const { stdout } = await sh("cat keys/1.pem; echo ran", { confinement: { protectedPaths: ["keys/**"] } });
    expect(stdout).toBe("ran\n");
  });
});

describe.skipIf(unavailable || process.platform !== "linux")("bubblewrap", () => {
  test("git add -A stages neither protected files nor placeholders, and keeps the user's excludes", async () => {
    const files = { ".env": "secret", "a [b]/.env": "secret", "a [b]/code": "", local: "" };
    const { sh, at, outside } = repository(files);
    outside("printf local >.git/info/exclude");
    const confinement = { hiddenPaths: [at("runs.db"), at("runs.db-wal")] };
    const result = await sh(`git add -A && ${commit} && git clean -fd && git status --short`, { env, confinement });
    expect(result).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
    expect(outside("git ls-files; cat .git/info/exclude")).toBe("a [b]/code\nlocal");
    expect(readdirSync(at(".")).sort()).toEqual([".env", ".git", "a [b]", "local"]);
  });

  test("an exclude file that links to a protected one is not copied in", async () => {
    const { sh, at } = repository({ ".env": "secret" });
    rmSync(at(".git/info/exclude"));
    symlinkSync("../../.env", at(".git/info/exclude"));
    expect((await sh("cat .git/info/exclude; echo ran")).stdout).toBe("ran\n");
  });

  test("a protected file that git tracks is never staged as empty, and can be left out", async () => {
    const { sh, outside } = repository({ ".env": "secret" });
    outside(`git add -A && ${commit}`);
    expect((await sh("touch new; git add -A", { env })).exitCode).not.toBe(0);
    expect((await sh("git add -A -- ':!.env'", { env })).exitCode).toBe(0);
    expect(outside("git status --short")).toBe("A  new\n");
  });

  test("the tracked files of a protected folder are not staged as deleted", async () => {
    const { sh, outside } = repository({ "keys/a": "secret" });
    outside(`git add -A && ${commit}`);
    const { exitCode } = await sh("touch new; git add -A", { env, confinement: { protectedPaths: ["keys/"] } });
    expect([exitCode, outside("git status --short")]).toEqual([0, "A  new\n"]);
  });

  test("git init fails at the root of the workspace, and works in a folder of it", async () => {
    const { sh } = stage();
    expect((await sh("git init -q", { env })).exitCode).not.toBe(0);
    expect((await sh("git init -q app", { env })).exitCode).toBe(0);
  });

  test("a link on the way to a host file is put back, and its target is never written", async () => {
    const { sh, at } = stage({ "shared/config.ts": "kept", "shared/policy.yaml": "kept" });
    symlinkSync("shared/config.ts", at("reins.config.ts"));
    symlinkSync("shared", at("ops"));
    const confinement = { readOnlyPaths: [at("reins.config.ts"), at("ops/policy.yaml")] };
    await sh("echo x >reins.config.ts; rm reins.config.ts ops; echo x >reins.config.ts; mkdir ops", { confinement });
    expect([readlinkSync(at("reins.config.ts")), readlinkSync(at("ops"))]).toEqual(["shared/config.ts", "shared"]);
    expect(readFileSync(at("reins.config.ts"), "utf8")).toBe("kept");
    expect(readdirSync(at(".")).filter((name) => name.includes(".rejected-"))).toHaveLength(2);
  });

  test("without bwrap, nothing runs and the problem says what to install", async () => {
    const { sh, at } = stage();
    vi.stubEnv("PATH", at("bin"));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await localSandbox().check()).toMatchObject([{ hint: expect.stringContaining("bubblewrap package") }]);
    await expect(sh("touch ran")).rejects.toMatchObject({ code: "SANDBOX_UNAVAILABLE" });
    expect(readdirSync(at("."))).toEqual([]);
  });
});
