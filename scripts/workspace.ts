import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface WorkspacePackage {
  /** From the repository's root, with forward slashes. */
  folder: string;
  name: string;
  exports?: Record<string, { "@reins/source"?: string }>;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

export const repository = join(import.meta.dirname, "..");

export function workspacePackages(root = repository): WorkspacePackage[] {
  const patterns = ["apps/*", "packages/*", "packages/*/*"].map((folder) => `${folder}/package.json`);
  return globSync(patterns, { cwd: root })
    .sort()
    .map((file) => ({
      ...JSON.parse(readFileSync(join(root, file), "utf8")),
      folder: dirname(file).replaceAll("\\", "/"),
    }));
}
