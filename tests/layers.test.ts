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
