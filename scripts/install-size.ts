/**
 * Prints, as JSON, what `npm install` of the packed packages puts in an empty project. Build first.
 * Usage: install-size.ts [package...], by default @reins/host, which has the native runtime and SQLite.
 */
import { globSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installPacked } from "./local-registry.ts";
import { pack } from "./pack.ts";

export interface InstallSize {
  packages: number;
  /** The files' lengths, in millions of bytes. */
  megabytes: number;
  /** The blocks that they take, as `du` counts. */
  megabytesOnDisk: number;
}

/** Measures the `node_modules` that npm made in a folder. */
export function sizeOf(project: string): InstallSize {
  const manifests = globSync("**/node_modules/{[!@]*,@*/*}/package.json", { cwd: project });
  const files = readdirSync(join(project, "node_modules"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => statSync(join(parentPath, name)));
  const megabytes = (bytes: number[]): number => Math.round(bytes.reduce((sum, each) => sum + each, 0) / 1e5) / 10;
  return {
    packages: manifests.length,
    megabytes: megabytes(files.map(({ size }) => size)),
    megabytesOnDisk: megabytes(files.map(({ blocks }) => blocks * 512)),
  };
}

export async function installSize(names = ["@reins/host"]): Promise<InstallSize> {
  const project = mkdtempSync(join(tmpdir(), "reins-size-"));
  try {
    await installPacked(await pack(join(project, "tarballs"), names), project, names);
    return sizeOf(project);
  } finally {
    rmSync(project, { recursive: true, force: true });
  }
}

if (import.meta.main) {
  const names = process.argv.slice(2);
  console.log(JSON.stringify(await installSize(names.length > 0 ? names : undefined)));
}
