import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, ofType, testHost } from "../support/host.ts";
import { projectHost } from "./project-host.ts";
import { gate, git, hasSandbox, read, repositoryWith, shell, temporaryStateFolder, tool, write } from "./repository.ts";

beforeEach(() => void temporaryStateFolder());

describe.runIf(hasSandbox)("in the user's workspace", () => {
  test("a command does not run in a new, empty folder if the workspace has been moved away", async () => {
    const cwd = project({ "work/a.txt": "a" });
    const { run, approveAndResume, finish, host } = await projectHost(cwd, { policy: fullAuto, workspace: "work" });
    await run([shell("first", "true"), gate, shell("list", "ls")]);
    renameSync(join(cwd, "work"), join(cwd, "away"));

    expect(await approveAndResume()).toMatchObject({ error: { message: expect.stringContaining("no longer there") } });
    expect(existsSync(join(cwd, "work"))).toBe(false);
    renameSync(join(cwd, "away"), join(cwd, "work"));
    expect(await finish(host.resume("run"))).toMatchObject({ output: { stdout: "a.txt\n" } });
  });

  test("each call's changes are an event, and git's own files are untouched", async () => {
    const cwd = repositoryWith({ "a.txt": "a", "b.txt": "b", ".gitignore": "out\n" });
    const { run } = await projectHost(cwd);
    const objects = git(cwd, "count-objects");

    const { changed, events } = await run([
      write("new", "c.txt", "c"),
      tool("edit", "edit", { path: "a.txt", old: "a", new: "A" }),
      shell("nothing", "mkdir out && echo built > out/x"),
      shell("move", "mv b.txt d.txt && chmod +x c.txt"),
    ]);

    expect(changed).toEqual([["added c.txt"], ["modified a.txt"], ["deleted b.txt", "modified c.txt", "added d.txt"]]);
    const calls = ofType(events, "tool.completed").filter(({ stepId }) => stepId !== "nothing");
    expect(ofType(events, "workspace.changed").map(({ callId }) => callId)).toEqual(calls.map(({ callId }) => callId));
    expect(git(cwd, "count-objects")).toBe(objects);
    expect(git(cwd, "status", "--porcelain")).not.toContain(".reins");
  });

  test("what a person changes between calls is not the run's, and a resume says which of its files differ", async () => {
    const cwd = project({ "mine.txt": "mine" });
    const { run, approveAndResume } = await projectHost(cwd);
    await run([shell("first", "echo 1 > a.txt; echo 1 > b.txt"), gate, shell("second", "echo 2 > c.txt")]);
    writeFileSync(join(cwd, "mine.txt"), "edited");
    writeFileSync(join(cwd, "a.txt"), "edited");

    const { changed, notices } = await approveAndResume();

    expect(changed).toEqual([["added c.txt"]]);
    expect(notices).toEqual([expect.stringContaining('not as the run left them: "a.txt".')]);
  });

  test("calls that overlap have each change recorded once", async () => {
    const { host, finish } = await projectHost(project());
    const steps = [shell("command", "echo x > shell-{{ item }}"), write("file", "write-{{ item }}", "x")];
    const loop = { id: "all", type: "loop", loop: { maxIterations: 4, concurrency: 4 }, steps };

    const { changed } = await finish(host.run(manifest([loop])));

    const expected = ["shell", "write"].flatMap((name) => [0, 1, 2, 3].map((index) => `added ${name}-${index}`));
    expect(changed.flat().sort()).toEqual(expected);
  });

  test("a file past the limit is named, and is not taken for deleted", async () => {
    const cwd = project({ "grows.txt": "small" });
    const { run } = await projectHost(cwd, { policy: fullAuto, snapshots: { maxFileBytes: 1000 } });

    const { changed, notices } = await run([shell("grow", "seq 1000 > grows.txt; echo x > fits.txt")]);

    expect(changed).toEqual([["added fits.txt"]]);
    expect(notices).toEqual([expect.stringContaining('Snapshots leave out "grows.txt"')]);
  });

  test("a file that holds a secret reaches no export, which says so", async () => {
    vi.stubEnv("OPENAI_API_KEY", "sk-a-secret-of-the-test");
    const cwd = project({ "settings.txt": "key=sk-a-secret-of-the-test\n" });
    const { run, exportTo } = await projectHost(cwd);
    await run([shell("add", "echo more >> settings.txt; echo public > other.txt")]);

    const { text, warnings } = await exportTo(join(project(), "run.jsonl"));

    const blobs = text.matchAll(/"base64":"([^"]*)"/g).map(([, encoded]) => atob(encoded));
    expect([...blobs]).toEqual(["public\n"]);
    expect(warnings).toEqual([expect.stringContaining('leaves out the content of "settings.txt"')]);
  });
});

test("createHost records nothing until it is asked to, and a tenant's run only in a worktree", async () => {
  const steps = manifest([write("new", "a.txt", "a")]);
  const changesUnder = async (options, runOptions) => {
    const workspace = project();
    vi.spyOn(process, "cwd").mockReturnValue(workspace);
    const { run } = await testHost(undefined, { policy: fullAuto, ...options }).finally(() => vi.restoreAllMocks());
    const { events } = await run(steps, runOptions);
    return [ofType(events, "workspace.changed").length, existsSync(join(workspace, ".reins"))];
  };
  const principal = { id: "a", tenant: "acme" };

  expect(await changesUnder({})).toEqual([0, false]);
  expect(await changesUnder({ snapshots: true })).toEqual([1, true]);
  expect(await changesUnder({ snapshots: true }, { principal })).toEqual([0, false]);
  expect(await changesUnder({}, { principal, worktree: true })).toEqual([1, true]);
});

test("with no git, a run goes on without a word, and a worktree is refused by name", async () => {
  const cwd = project();
  vi.stubEnv("PATH", project());
  const { run } = await projectHost(cwd);

  expect(await run([write("new", "a.txt", "a")])).toMatchObject({ status: "completed", notices: [], changed: [] });
  expect(read(cwd, "a.txt")).toBe("a");
  await expect(run([write("new", "b.txt", "b")], { runId: "other", worktree: true })).rejects.toThrow(/git/);
});
