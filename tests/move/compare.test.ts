import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defaultPolicy } from "@reins/core";
import { serve } from "@reins/server";
import { expect, onTestFinished, test } from "vitest";
import { git, repositoryWith, sumFiles } from "../coder/support.ts";
import { harnesses, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { project, reins, start } from "../support/cli.ts";
import { harnessOf, limited, movingHost } from "./support.ts";

const [good, other] = ["acme/good", "acme/other"];
const write = (content) => ({ calls: [{ name: "write", input: { path: "answer.txt", content } }] });
const writer = (content) => (request) => (request.results.length === 0 ? write(content) : `Wrote ${content}.`);
const check = "grep -q right answer.txt";

async function comparing(native, runtimes, { files = {}, ...options } = {}) {
  const workspace = repositoryWith({ "answer.txt": "none", ...files });
  const harnessesByName = Object.entries(runtimes).map(([name, script]) => [name, harnessOf(script)]);
  const made = await movingHost(
    { default: native },
    { workspace, ...options, runtimes: { ...Object.fromEntries(harnessesByName), ...options.runtimes } },
  );
  return { ...made, answer: () => readFileSync(join(workspace, "answer.txt"), "utf8") };
}

test("each runtime works at once in its own worktree, is checked there, and can be applied", async () => {
  const bothBegan = Promise.withResolvers();
  const first = (request) => bothBegan.promise.then(() => writer("wrong")(request));
  function second(request) {
    bothBegan.resolve();
    return writer("right")(request);
  }
  const { host, answer, expectReplays } = await comparing(first, { [good]: second });

  const comparison = await host.compare("Answer {{ it }}.", {
    runtimes: ["native", good],
    check: `${check} # {{ x }}`,
  });
  const rows = await comparison.result();

  const files = [{ path: "answer.txt", change: "modified" }];
  expect(rows).toMatchObject([
    { runtime: "native", status: "completed", check: { exitCode: 1 }, files, output: "Wrote wrong." },
    { runtime: good, status: "completed", check: { exitCode: 0 }, files, usage: { totalTokens: 4 } },
  ]);
  expect(answer()).toBe("none");
  expect(await host.comparison(rows[1].runId)).toEqual({
    id: comparison.id,
    text: "Answer {{ it }}.",
    check: `${check} # {{ x }}`,
    runs: rows,
  });
  await host.apply(rows[1].runId);
  expect(answer()).toBe("right");
  for (const { runId } of rows) await expectReplays(runId);
});

test("one that waits, fails or cannot start does not sink the others, and none falls back", async () => {
  let native = () => limited();
  const { host, resume } = await comparing(
    (request) => native(request),
    { [good]: writer("right"), [other]: () => ({ status: 402 }) },
    { runtimes: { native: { fallback: [good] } } },
  );

  const rows = await (
    await host.compare("Answer.", { runtimes: ["native", other, "acme/none", good], check })
  ).result();

  expect(rows).toMatchObject([
    { status: "suspended", suspension: { reason: "rate-limit" }, files: [] },
    { status: "failed", error: { code: "MODEL_CREDIT" } },
    { status: "failed", error: { message: expect.stringContaining('no runtime "acme/none"') } },
    { status: "completed", check: { exitCode: 0 } },
  ]);
  native = writer("right");
  await resume(rows[0].runId);
  await resume(rows[1].runId, { runtime: good });
  expect((await host.comparison(rows[3].runId)).runs).toMatchObject([
    { check: { exitCode: 0 } },
    { check: { exitCode: 0 }, movedTo: good },
    {},
    {},
  ]);
});

test.each([
  ["deny", { status: "completed", check: { error: { code: "DENIED" } } }],
  ["ask", { status: "suspended", suspension: { reason: "approval" } }],
])("the check is decided like any command: %s", async (decision, row) => {
  const rules = [{ tool: "shell", decision }];
  const { host } = await comparing(writer("right"), { [good]: writer("right") }, { rules });

  const rows = await (await host.compare("Answer.", { runtimes: ["native", good], check: "touch ran" })).result();

  const unchecked = { ...row, files: [{ path: "answer.txt" }] };
  expect(rows).toMatchObject([unchecked, unchecked]);
});

test("the check, which runs the coder's code, cannot read what the team's settings deny the coder", async () => {
  const files = { ".claude/settings.json": { permissions: { deny: ["Read(./vault/**)"] } }, "vault/key": "the-key" };
  const { host, expectReplays } = await comparing(writer("cat vault/key"), { [good]: () => "No." }, { files });

  const [row] = await (await host.compare("Answer.", { runtimes: ["native", good], check: "sh answer.txt" })).result();

  expect(row.check).toMatchObject({ exitCode: 1, output: expect.not.stringContaining("the-key") });
  await expectReplays(row.runId);
});

test.each([
  [{ runtimes: ["native"] }, "at least two"],
  [{ runtimes: ["native", "local"] }, "each runtime once"],
  [{ runtimes: ["native", "claude"] }, 'Did you mean "claude-code"'],
  [{ runtimes: ["native", good], check: " " }, "Give a command"],
  [{ runtimes: ["native", good], chek: "true" }, 'no option "chek"'],
  [{ runtimes: ["acme/a", "acme/b"] }, 'no runtime "acme/a"'],
  [undefined, "runtimes"],
])("%j is refused before any run", async (options, message) => {
  const { host } = await movingHost({ default: writer("right") }, { workspace: project() });

  await expect(host.compare("Answer.", options)).rejects.toThrow(message);
  expect(await host.runs()).toEqual([]);
});

test("the HTTP API gives a run's comparison, and moves a run", async () => {
  const { host } = await comparing(() => limited(), { [good]: writer("right") });
  const [waiting] = await (await host.compare("Answer.", { runtimes: ["native", good] })).result();
  const plain = await (await host.ask("Answer.")).result();
  const server = await serve(host, { port: 0 });
  onTestFinished(() => server.close());
  const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/json" };
  const request = (path, body) =>
    fetch(new URL(`/api/runs/${path}`, server.url), {
      headers,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });

  expect((await request(`${waiting.runId}/resume`, { runtime: "nativ" })).status).toBe(400);
  expect((await request(`${waiting.runId}/resume`, { runtime: good })).status).toBe(202);
  await request(`${waiting.runId}/result`);

  const { id, runs } = await (await request(`${waiting.runId}/comparison`)).json();
  expect(runs).toMatchObject([{ status: "completed", movedTo: good }, { status: "completed" }]);
  expect((await (await request(waiting.runId)).json()).comparison).toBe(id);
  expect((await request(`${plain.runId}/comparison`)).status).toBe(404);
});

function configOf(baseUrl, more = {}) {
  const codex = { command: harnesses.codex.command, provider: "scripted", model: "gpt-6.2-sol" };
  return {
    providers: { scripted: { type: "openai-compatible", baseUrl } },
    models: { default: "scripted/model" },
    runtimes: { codex },
    ...more,
  };
}

test.runIf(hasHarnesses)("the command compares the real Codex with native, from a sub-folder", async () => {
  const server = await modelServer(({ model, results }) => {
    const input = { path: "src/sum.js", old: "a - b", new: model.startsWith("gpt") ? "a + b" : "a * b" };
    return results.length === 0 ? { calls: [{ name: "edit", input }] } : "Mended.";
  });
  const root = repositoryWith({ ...sumFiles, "reins.config.yaml": configOf(server.url) });
  const cwd = join(root, "src");
  const args = ["compare", "Mend sum.", "--runtime", "native, codex", "--check", "node test/sum.test.js"];

  const { code, stdout, stderr } = await reins(args, { cwd });

  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/^native +run_\w+ +completed +failed \(exit 1\) +1 file +\S+ +[\d,]+ tokens$/m);
  expect(stdout).toMatch(/^codex +run_\w+ +completed +passed +1 file/m);
  expect(stderr).toMatch(/^codex +✓ check/m);
  expect(git(root, "status", "--short")).toBe("");
  const [, apply, runId] = /reins (apply) (\w+) +# codex\n$/.exec(stdout);
  expect((await reins(["show", runId], { cwd })).stdout).toContain("failed (exit 1)");
  expect((await reins([apply, runId], { cwd })).code).toBe(0);
  expect(readFileSync(join(cwd, "sum.js"), "utf8")).toContain("a + b");
  expect(existsSync(join(cwd, ".reins"))).toBe(false);
});

test.runIf(hasHarnesses)("Ctrl-C stops every run, and --json still prints the array", async () => {
  const bothAsked = Promise.withResolvers();
  const server = await modelServer(() => {
    if (server.requests.length === 2) bothAsked.resolve();
    return { text: "Late.", delayMs: 60_000 };
  });
  const cwd = repositoryWith({ ...sumFiles, "reins.config.yaml": configOf(server.url, { policy: defaultPolicy }) });
  const started = start(["compare", "Mend sum.", "--runtime=native,codex", "--json"], { cwd, input: "" });
  await bothAsked.promise;

  started.child.kill("SIGINT");

  const { code, stdout } = await started.result;
  const stopped = { status: "suspended", suspension: { reason: "interrupted" }, runId: expect.any(String) };
  expect([code, JSON.parse(stdout)]).toMatchObject([130, [stopped, stopped]]);
});
