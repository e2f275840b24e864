import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gate, manifest, policy, prompt, setUp } from "../cli/fixtures.ts";
import { ofType, project, reins, repository } from "../support/cli.ts";
import { needs } from "../support/services.ts";

const sandboxed = needs("a local sandbox", process.platform === "darwin" || existsSync("/usr/bin/bwrap"));
const tools = ["shell", "read", "edit", "write", "glob", "grep"];
const inTurns = (calls) => [...calls.map(([name, input]) => ({ calls: [{ name, input }] })), "done"];
const agent = (script, files, runtime = {}) =>
  setUp({ "agent.yaml": manifest(prompt("work", "go", { tools })), ...files }, script, {
    policy: {
      ...policy({ approval: "full-auto", tools, ...runtime }),
      safety: { protected_paths: [".env"], dangerous_shell_commands: { ask: ["rm *"] } },
    },
  });

describe.runIf(sandboxed)("a coding agent", () => {
  test("mends a test, and pushes once, after an approval in other processes", async () => {
    const cwd = project();
    cpSync(join(repository, "examples/fix-a-test"), cwd, { recursive: true });
    execFileSync("sh", ["set-up.sh"], { cwd });
    const pushed = () =>
      execFileSync("git", ["-C", "work/origin.git", "log", "--all", "--format=%s"], { cwd, encoding: "utf8" });

    const first = await reins(["run", "agent.yaml", "--run-id", "r", "--json"], { cwd });
    const [{ approval }] = ofType(first.events, "approval.requested");
    expect([first.code, approval.preview, pushed()]).toEqual([3, "git push origin main", ""]);
    expect(ofType(first.events, "tool.completed").map(({ output }) => output.exitCode)).toEqual([
      1,
      undefined,
      undefined,
      undefined,
      0,
    ]);

    await reins(["approve", approval.id], { cwd });
    expect((await reins(["resume", "r"], { cwd })).code).toBe(0);
    expect(pushed()).toBe("Multiply price by quantity\nAdd totals\n");
    const { events } = await reins(["events", "r", "--json"], { cwd });
    expect(ofType(events, "tool.started")).toHaveLength(6);
    expect(execFileSync("git", ["status", "--short"], { cwd: join(cwd, "work"), encoding: "utf8" })).toBe("");
  });

  test("gets a protected file's content through no tool, and still searches the others", async () => {
    const calls = [
      ["read", { path: ".env" }],
      ["read", { path: "link" }],
      ["edit", { path: "link", old: "TOKEN", new: "x" }],
      ["grep", { pattern: "TOKEN" }],
      ["shell", { command: "cat .env link; grep -r TOKEN .; cp -r . /tmp/copy; cat /tmp/copy/.env; cp .env copied" }],
      ["shell", { command: `node -e 'console.log(require("fs").readFileSync(".env", "utf8"))'` }],
    ];
    const { cwd, run, server } = await agent(inTurns(calls), {
      ".env": "TOKEN=swordfish",
      "notes.txt": "TOKEN goes in .env",
    });
    symlinkSync(".env", join(cwd, "link"));
    symlinkSync(".env", join(cwd, "AGENTS.md"));
    const { code, stdout } = await run("run", "agent.yaml", "--json");
    const seen = JSON.stringify(server.requests.map(({ body }) => body));
    expect([code, server.requests.length]).toEqual([0, 7]);
    expect(seen).toContain("TOKEN goes in .env");
    expect(seen + stdout + (existsSync(join(cwd, "copied")) ? readFileSync(join(cwd, "copied")) : "")).not.toContain(
      "swordfish",
    );
  });

  test("gets nothing of the file that a protected link leads to, under its own name either", async () => {
    const calls = [
      ["read", { path: "dev [1].conf" }],
      ["grep", { pattern: "TOKEN" }],
      ["shell", { command: "cat *.conf" }],
    ];
    const { cwd, run, server } = await agent(inTurns(calls), { "dev [1].conf": "TOKEN=swordfish", "a.conf": "tides" });
    symlinkSync("dev [1].conf", join(cwd, ".env"));
    await run("run", "agent.yaml");
    const seen = JSON.stringify(server.requests.at(-1).body);
    expect([seen.includes("tides"), seen.includes("swordfish")]).toEqual([true, false]);
  });

  test("can change neither the host's files nor anything outside, and cannot read the store", async () => {
    const outside = project();
    const calls = [
      ["write", { path: "reins.config.yaml", content: "sandbox: none" }],
      ["write", { path: "reins.config.ts", content: "" }],
      ["write", { path: "out/new.txt", content: "x" }],
      ["read", { path: ".reins/reins.db" }],
      [
        "shell",
        { command: "echo x > reins.config.yaml; echo x > reins.config.ts; echo x > out/new.txt; cat .reins/*" },
      ],
    ];
    const { cwd, run } = await agent(inTurns(calls));
    symlinkSync(outside, join(cwd, "out"));
    const before = readFileSync(join(cwd, "reins.config.yaml"), "utf8");
    const results = ofType((await run("run", "agent.yaml", "--json")).events, "tool.completed");
    expect(results.map(({ error }) => error?.code)).toEqual(["DENIED", "DENIED", "DENIED", "DENIED", undefined]);
    expect(results[4].output.stdout).toBe("");
    expect(readFileSync(join(cwd, "reins.config.yaml"), "utf8")).toBe(before);
    expect([join(cwd, "reins.config.ts"), join(outside, "new.txt")].filter(existsSync)).toEqual([]);
  });

  test("is shown an excerpt of a 24 MB line, can page it, and the run still resumes", async () => {
    const script = ({ turn, results }) => {
      const path = /artifact:\w+/.exec(results[0]?.output)?.[0];
      return inTurns([
        ["shell", { command: "head -c 24000000 /dev/zero | tr '\\0' x" }],
        ["read", { path }],
        ["shell", { command: "rm -f x" }],
      ])[turn - 1];
    };
    const { run, json, server } = await agent(script);
    await run("run", "agent.yaml", "--run-id", "r");
    expect((await run("approve", (await json("approvals"))[0].id, "--resume")).stdout).toContain("done");
    expect(server.requests.at(-1).results.map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
    expect(JSON.stringify(server.requests.at(-1).body).length).toBeLessThan(100_000);
  });

  test("a tool step's values reach a command as text", async () => {
    const step = { id: "say", type: "tool", tool: "shell", input: { command: "echo {{ text }}" } };
    const { cwd, run } = await agent([]);
    writeFileSync(join(cwd, "say.json"), JSON.stringify({ ...manifest(step), variables: { text: "" } }));
    const text = "$(touch made); 'quoted'";
    expect(JSON.parse((await run("run", "say.json", "--var", `text=${text}`)).stdout).stdout).toBe(`${text}\n`);
  });
});

test("every command of a line is judged", async () => {
  const { json } = await agent([]);
  const decide = async (command) => (await json("policy", "check", "shell", JSON.stringify({ command }))).decision;
  const commands = ["ls && rm x", "echo $(rm x)", "sh -c 'rm x'", "echo rm x"];
  expect(await Promise.all(commands.map(decide))).toEqual(["ask", "ask", "ask", "allow"]);
});

test("a run started under --policy is resumed under that file as it is today, never under the host's own", async () => {
  const steps = [gate("gate"), { id: "save", type: "tool", tool: "write", input: { path: "a.txt", content: "x" } }];
  const files = { "agent.yaml": manifest(...steps), "strict.yaml": policy({ filesystem: "read-only" }) };
  const { cwd, run, json } = await agent([], files);
  await run("run", "agent.yaml", "--run-id", "r", "--policy", "strict.yaml");
  await run("approve", (await json("approvals"))[0].id);
  rmSync(join(cwd, "strict.yaml"));
  expect((await run("resume", "--all")).stderr).toMatch(/strict\.yaml.*--policy/s);
  writeFileSync(join(cwd, "strict.yaml"), JSON.stringify(files["strict.yaml"]));
  expect(await run("resume", "r")).toMatchObject({ code: 1, stderr: expect.stringContaining("runtime.filesystem") });
  writeFileSync(join(cwd, "strict.yaml"), JSON.stringify(policy({ approval: "full-auto" })));
  expect((await run("resume", "r")).code).toBe(0);
});
