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

/** These packages' names, with those of their direct and indirect dependencies, as far as the workspace lists them. */
export function withDependencies(names: string[]): Set<string> {
  const dependenciesOf = new Map(
    workspacePackages().map(({ name, dependencies = {} }) => [name, Object.keys(dependencies)]),
  );
  const found = new Set(names);
  // A set's iterator also visits what is added on the way.
  for (const name of found) {
    for (const dependency of dependenciesOf.get(name) ?? []) found.add(dependency);
  }
  return found;
}
