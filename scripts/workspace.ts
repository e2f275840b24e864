import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface WorkspacePackage {
  /** From the repository's root, with forward slashes. */
  folder: string;
  name: string;
  version: string;
  private?: boolean;
  files?: string[];
  exports?: Record<string, { "@reins/source"?: string; types?: string }>;
  scripts?: Record<string, string>;
  devDependencies?: Record<string, string>;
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

/** These names, and those of all that the workspace's packages among them bring, directly or not. */
export function withDependencies(names: string[]): Set<string> {
  const brought = new Map(workspacePackages().map(({ name, dependencies = {} }) => [name, Object.keys(dependencies)]));
  const found = new Set(names);
  for (const name of found) for (const dependency of brought.get(name) ?? []) found.add(dependency);
  return found;
}
