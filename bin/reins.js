#!/usr/bin/env node
// The `reins` command of a checkout or an install from git. This file runs on Node 20; the rest needs 22.18.
import module from "node:module";
import { fileURLToPath } from "node:url";

const require = module.createRequire(import.meta.url);
const entry = new URL("../dist/reins.js", import.meta.url);
const launched = "REINS_LAUNCHER_FD";
const [major, minor] = process.versions.node.split(".").map(Number);

if (!require("node:fs").existsSync(entry)) {
  fail(`Reins is not built yet. Run "npm run build" in ${fileURLToPath(new URL("..", import.meta.url))}`);
} else if (major > 23 || (major === 22 && minor >= 18) || process.env[launched]) {
  if (process.env[launched]) dieWithLauncher();
  module.enableCompileCache?.();
  await import(entry);
} else {
  launchOnOwnNode();
}

function launchOnOwnNode() {
  const advice = `Reins needs Node 22.18 or later, and this is ${process.version}. Upgrade, or reinstall Reins`;
  const missing = () => fail(`${advice} with install scripts allowed, so that it can bring its own.`);
  let node;
  try {
    node = require.resolve(`node/${require("node/package.json").bin.node}`);
  } catch {
    return missing();
  }
  const args = [...process.execArgv, fileURLToPath(import.meta.url), ...process.argv.slice(2)];
  const child = require("node:child_process").spawn(node, args, {
    stdio: ["inherit", "inherit", "inherit", "pipe"],
    env: { ...process.env, [launched]: "3" },
  });
  const passedOn = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of passedOn) process.on(signal, () => child.kill(signal));
  child.on("error", missing).on("exit", (code, signal) => {
    if (signal === null) process.exit(code);
    for (const name of passedOn) process.removeAllListeners(name);
    process.exitCode = 128 + require("node:os").constants.signals[signal];
    process.kill(process.pid, signal);
  });
}

/** `kill -9` cannot be passed on, but it closes the launcher's end of this pipe. */
function dieWithLauncher() {
  const fd = Number(process.env[launched]);
  delete process.env[launched];
  const die = () => process.kill(process.pid, "SIGKILL");
  new (require("node:net").Socket)({ fd, writable: false }).on("error", die).on("close", die).resume().unref();
}

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}
