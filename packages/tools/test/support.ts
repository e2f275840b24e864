import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { builtInToolset } from "../src/index.ts";

export function contextWith(overrides = {}) {
  return {
    principal: { id: "tester" },
    idempotencyKey: "key-1",
    runId: "run-1",
    signal: new AbortController().signal,
    constraints: {},
    facts: {},
    readArtifact: async () => undefined,
    ...overrides,
  };
}

/** A workspace holding `files`, beside an empty folder named `outside`, and the tools on it. */
export function workspaceWith(files = {}, setup = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "reins-tools-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const workspace = join(root, "workspace");
  const outside = join(root, "outside");
  for (const folder of [workspace, outside]) mkdirSync(folder);
  const at = (path) => join(workspace, path);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  }
  const confinement = {
    workspace,
    home: outside,
    writable: true,
    network: false,
    protectedPaths: [".env", "secrets/**"],
    readOnlyPaths: [],
    hiddenPaths: [at(".reins")],
  };
  const sandbox = async () => (await import("@reins/sandbox-local")).localSandbox();
  const tools = builtInToolset({ confinement, sandbox, environment: [], maxOutputBytes: 30_000, ...setup });
  const tool = (name) => tools.find((one) => one.name === name);
  const invoke = (method) => async (name, input, overrides) =>
    tool(name)[method](input, contextWith({ facts: await tool(name).inspect(input), ...overrides }));
  const run = invoke("run");
  const call = async (...args) => (await run(...args)).output;
  /** What a model is shown. */
  const show = async (name, ...rest) => {
    const { output, shown = output } = await run(name, ...rest);
    return tool(name).toText(shown);
  };
  return { at, outside, tool, run, preview: invoke("preview"), call, show };
}
