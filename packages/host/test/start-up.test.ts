import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";

const packages = join(import.meta.dirname, "../..");

const script = `
  import { registerHooks } from "node:module";
  import { fileURLToPath } from "node:url";
  const loaded = [];
  registerHooks({
    load(url, context, next) {
      if (url.startsWith("file:")) loaded.push(fileURLToPath(url));
      return next(url, context);
    },
  });
  const { createHost } = await import(${JSON.stringify(join(packages, "host/src/index.ts"))});
  const host = await createHost({ store: "sqlite:runs.db" });
  await host.close();
  console.log(JSON.stringify(loaded));
`;

// Every program pays for these at each start. Any other package is imported where it is first needed.
test("a host starts with only the packages that every run needs", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "reins-start-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const options = ["--conditions=@reins/source", "--input-type=module", "--eval", script];
  const { stdout } = await promisify(execFile)(process.execPath, options, { cwd });

  const sources = JSON.parse(stdout).filter((file) => !file.includes("node_modules") && file.includes("/src/"));
  const names = new Set(sources.map((file) => relative(packages, file).split("/src/")[0]));
  expect([...names].sort()).toEqual([
    "condition-jexl",
    "core",
    "engine",
    "formats",
    "host",
    "http-kit",
    "model-ai-sdk",
    "runtimes/native",
    "stores/sqlite",
  ]);
});
