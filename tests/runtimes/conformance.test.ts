import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { runtimeSuite } from "@reins/testkit";
import { describe, test } from "vitest";
import { command as reinsCommand, repository } from "../support/cli.ts";
import { compileCache } from "../support/compile-cache.ts";
import { agentLoop } from "./cursor/agent-loop.ts";
import { hasNamespaces } from "./cursor/namespace.ts";
import { startStandIn } from "./cursor/stand-in.ts";
import { installSdk, namespace } from "./cursor/support.ts";
import { harnesses, harnessNames, hasHarnesses } from "./support.ts";

// The suite gives the command an environment of its own.
const command = ["env", `NODE_COMPILE_CACHE=${compileCache.NODE_COMPILE_CACHE}`, ...reinsCommand];

describe("native", () => {
  for (const { name, run } of runtimeSuite({ command, runtime: "native" })) test(name, run);
});

describe.runIf(hasHarnesses).each(harnessNames)("%s", (runtime) => {
  const config = { command: harnesses[runtime].command, env: compileCache };
  for (const { name, run } of runtimeSuite({ command, runtime, config })) test(name, run);
});

describe.runIf(hasNamespaces)("cursor", () => {
  async function serve(modelUrl: string) {
    const { env, close } = await startStandIn(namespace, agentLoop(modelUrl));
    return { config: { env }, close };
  }
  const subject = { command: namespace?.inside(command), runtime: "cursor", serve, prepare: installSdk };
  for (const { name, run } of runtimeSuite(subject)) test(name, run);
});

describe("the guide's third-party package", () => {
  function prepare(folder: string) {
    mkdirSync(join(folder, "node_modules/@acme"), { recursive: true });
    symlinkSync(join(repository, "examples/add-a-runtime"), join(folder, "node_modules/@acme/reins-runtime-robot"));
  }
  const config = { package: "@acme/reins-runtime-robot" };
  for (const { name, run } of runtimeSuite({ command, runtime: "acme/robot", config, prepare })) test(name, run);
});
