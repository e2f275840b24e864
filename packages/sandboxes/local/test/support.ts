import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { localSandbox } from "../src/index.ts";

const [problem] = await localSandbox().check();
export const unavailable = problem !== undefined && process.env.CI !== "true";
if (unavailable) console.warn(`Skipping the local sandbox's tests: ${problem?.message}`);

export const scratch = { files: [], maxFiles: 10, maxBytes: 10_000 };

export function stage(files = {}, sandbox = localSandbox()) {
  const workspace = realpathSync(mkdtempSync(join(tmpdir(), "reins-local-")));
  onTestFinished(() => rmSync(workspace, { recursive: true, force: true }));
  const at = (name) => join(workspace, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content);
  }
  const confinement = {
    workspace,
    home: at("home"),
    writable: true,
    network: false,
    protectedPaths: [".env"],
    readOnlyPaths: [at("reins.config.ts")],
    hiddenPaths: [],
  };
  const request = (script, changes = {}) => ({
    argv: ["sh", "-c", script],
    env: {},
    timeoutMs: 40_000,
    maxOutputBytes: 100_000,
    ...changes,
    confinement: { ...confinement, ...changes.confinement },
  });
  const sh = (script, changes = {}) =>
    sandbox.exec({ signal: new AbortController().signal, ...request(script, changes) });
  return { at, confinement, request, sh, sandbox };
}
