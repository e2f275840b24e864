// Builds the first release from this repository's history, so that it can run beside today's code.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const commit = "a150afecbfac69ae4a012d66cfa4f273ef9594e7";
const repository = join(import.meta.dirname, "..");
const folder = join(import.meta.dirname, "peers", ".first-release");
/** Written last, so that a build that was cut short is made again. */
const builtMark = join(folder, `built-${commit}`);

export const firstReleaseHost = join(folder, "packages/host/dist/index.js");

function run(cwd: string, program: string, args: string[], whenItFails: string): void {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, encoding: "utf8", maxBuffer: Infinity });
  if (status !== 0) throw new Error(`${whenItFails} ${error?.message ?? (stdout + stderr).slice(-500)}`);
}

/** Throws if the commit is not in this clone, or does not build. */
export function buildFirstRelease(): void {
  if (existsSync(builtMark)) return;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const archive = join(folder, "source.tar");
  const missing = `It needs the commit ${commit.slice(0, 7)}. In a shallow clone, run \`git fetch --unshallow\`.`;
  run(repository, "git", ["archive", "--output", archive, commit], missing);
  run(folder, "tar", ["-xf", archive], "It could not be unpacked.");
  rmSync(archive);

  const { packageManager } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const pnpm = (...args: string[]): void =>
    run(folder, "npx", ["-y", packageManager, ...args], "It could not be built.");
  pnpm("install", "--frozen-lockfile");
  // Each package's own build, without its type declarations. Turborepo would share a cache with the checkout around it.
  const needed = ["--filter-prod", "@reins/host...", "--filter-prod", "@reins/code-mode..."];
  pnpm(...needed, "exec", "tsup", "--config", join(folder, "scripts/tsup.config.ts"));
  writeFileSync(builtMark, "");
}
