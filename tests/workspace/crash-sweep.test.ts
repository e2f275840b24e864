import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { crashSweep } from "@reins/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { fullAuto, manifest } from "../support/host.ts";
import { hasSandbox, repositoryWith, shell, temporaryStateFolder, tool, write } from "./repository.ts";

/** An edit that gives another result each time that it is made. */
const double = (id) => tool(id, "edit", { path: "log.txt", old: "x", new: "xx", replaceAll: true });

/** The recorded changes are an outside effect here, so the sweep compares them as well as the output. */
function sweep(steps, options) {
  temporaryStateFolder();
  const folder = repositoryWith({ "log.txt": "x", "old.txt": "old" });
  vi.spyOn(process, "cwd").mockReturnValue(folder);
  onTestFinished(() => void vi.restoreAllMocks());
  return crashSweep({
    store() {
      writeFileSync(join(folder, "log.txt"), "x");
      rmSync(join(folder, "new.txt"), { force: true });
      return memoryStore();
    },
    async host(store, effect) {
      const host = await createHost({ store, policy: fullAuto, snapshots: true });
      async function* events(runId) {
        effect("diff", Buffer.from((await host.diff(runId)).patch).toString());
        yield* host.events(runId);
      }
      return { ...host, events };
    },
    start: (host, runId) => host.run(manifest(steps), { runId, ...options }),
  });
}

test("write and edit take effect once, with no question, wherever a crash falls", { timeout: 120_000 }, async () => {
  const report = await sweep([
    write("new", "new.txt", "new"),
    double("double"),
    tool("show", "read", { path: "log.txt" }),
  ]);

  expect(report.inDoubt).toBe(0);
  expect(report.crashes).toBeGreaterThanOrEqual(8);
});

test.runIf(hasSandbox)(
  "so does a command in a worktree, with the same tree and commits",
  { timeout: 240_000 },
  async () => {
    const steps = [
      shell("change", "printf x >> log.txt; mv old.txt moved.txt; git add -A; git commit -qm Change"),
      double("double"),
      shell("show", "grep -r '' *; git log --format=%s; git status --short"),
    ];

    const report = await sweep(steps, { worktree: true });

    expect(report.inDoubt).toBe(0);
    expect(report.crashes).toBeGreaterThanOrEqual(8);
  },
);
