import { join } from "node:path";
import { expect, test } from "vitest";
import { project, reins, repository } from "./support/cli.ts";

test("the layer check finds every way of reaching up or sideways, and passes what points down", async () => {
  const root = project({
    "packages/core/package.json": { name: "@reins/core", dependencies: { zod: "*", yaml: "*" } },
    "packages/engine/package.json": { name: "@reins/engine", dependencies: { "@reins/core": "*" } },
    "packages/engine/src/a.ts": 'import "@reins/core";\nimport type {\n  Tool,\n} from "@reins/tools";\n',
    "packages/tools/package.json": { name: "@reins/tools", peerDependencies: { "@reins/store-file": "*" } },
    "packages/tools/src/b.ts": 'export * from "../../core/src/x.ts";\nawait import("@reins/engine/deep");\n',
    "packages/stores/file/package.json": { name: "@reins/store-file" },
    "packages/new/package.json": { name: "@reins/new" },
  });
  const check = join(repository, "scripts/check-layers.ts");
  const { code, stdout } = await reins([root], { command: [process.execPath, check] });

  expect(code).toBe(1);
  expect(stdout.trimEnd().split("\n")).toEqual([
    expect.stringContaining("core may use zod alone, not yaml"),
    expect.stringContaining("a.ts:4: @reins/engine (kernel) may not use @reins/tools (adapters)"),
    expect.stringContaining("packages/new: it has no layer"),
    expect.stringContaining("@reins/tools (adapters) may not use @reins/store-file (adapters)"),
    expect.stringContaining("b.ts:1: ../../core/src/x.ts is outside the package"),
    expect.stringContaining("b.ts:2: @reins/engine is not a dependency"),
  ]);
});

test("inside a package it finds a reach to a higher floor of the engine, and any circle but true recursion", async () => {
  const root = project({
    "packages/engine/package.json": { name: "@reins/engine" },
    "packages/engine/src/call/up.ts": 'import "../journal/low.ts";\nimport type { Task } from "../task/task.ts";\n',
    "packages/engine/src/journal/low.ts": 'import "../language/beside.ts";\n',
    "packages/engine/src/journal/self.ts": 'import type { Task } from "@reins/engine";\n',
    "packages/engine/src/misc/new.ts": 'import "../journal/low.ts";\n',
    "packages/engine/src/task/task.ts": 'import "./delegates.ts";\n',
    "packages/engine/src/task/delegates.ts": 'import "./task.ts";\n',
    "packages/host/package.json": { name: "@reins/host" },
    "packages/host/src/a.ts": 'import "./b.ts";\n',
    "packages/host/src/b.ts": 'await import("./c.ts");\n',
    "packages/host/src/c.ts": 'import type { A } from "./a.ts";\n',
    "packages/host/src/d.ts": 'import "./a.ts";\n',
  });
  const check = join(repository, "scripts/check-layers.ts");
  const { code, stdout } = await reins([root], { command: [process.execPath, check] });

  expect(code).toBe(1);
  expect(stdout.trimEnd().split("\n").sort()).toEqual([
    expect.stringContaining("up.ts:2: the engine's call may not use task"),
    expect.stringContaining("low.ts:1: the engine's journal may not use language"),
    expect.stringContaining("self.ts:1: @reins/engine is this package"),
    expect.stringContaining("new.ts:1: the folder misc has no floor"),
    expect.stringMatching(/^\S+a\.ts, \S+b\.ts, \S+c\.ts: these import each other/),
  ]);
});
