/** Checks that imports and dependencies point down the layers. Usage: check-layers.ts [root] */
import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { circlesIn, faultOfFloor, type ImportGraph } from "./check-files.ts";
import { repository, type WorkspacePackage, workspacePackages } from "./workspace.ts";

/** From the top. A package may use only those in later rows, so no adapter uses another. */
const layers: [layer: string, folders: RegExp][] = [
  ["apps", /^apps\/(?!inspector$)/],
  ["page", /^apps\/inspector$/],
  ["services", /^packages\/(server|worker|acp)$/],
  ["composition", /^packages\/host$/],
  [
    "adapters",
    /^packages\/((runtimes|stores|sandboxes|compute)\/.+|model-ai-sdk|tools|mcp|egress|code-mode|condition-jexl|artifacts|otel|otlp|formats|testkit)$/,
  ],
  ["support", /^packages\/(harness-kit|sandbox-kit|modal-kit|compute-kit|workspace)$/],
  ["network", /^packages\/http-kit$/],
  ["kernel", /^packages\/engine$/],
  ["authority", /^packages\/authority$/],
  ["base", /^packages\/core$/],
];
const importOf = /^(?:import|export|\})[^"`\n]*\bfrom "([^"\n]+)"|^import "([^"\n]+)"|\bimport\(\s*"([^"\n]+)"/gm;

const root = resolve(process.argv[2] ?? repository);
const packages = workspacePackages(root);

function depthOf({ folder }: WorkspacePackage): number {
  return layers.findIndex(([, folders]) => folders.test(folder));
}

function faultOfUsing(user: WorkspacePackage, name: string): string | undefined {
  if (user.name === "@reins/core" && name !== "zod") return `core may use zod alone, not ${name}.`;
  const used = packages.find((candidate) => candidate.name === name);
  if (!used || depthOf(used) > depthOf(user)) return undefined;
  const from = layers[depthOf(user)]?.[0];
  const to = layers[depthOf(used)]?.[0];
  return `${user.name} (${from}) may not use ${name} (${to}). Move what they share to a lower layer.`;
}

function dependenciesOf(user: WorkspacePackage): string[] {
  return Object.keys({ ...user.dependencies, ...user.optionalDependencies, ...user.peerDependencies });
}

function faultOfImport(user: WorkspacePackage, file: string, specifier: string): string | undefined {
  if (specifier.startsWith(".")) {
    const escapes = relative(user.folder, join(dirname(file), specifier)).startsWith("..");
    if (escapes) return `${specifier} is outside the package. Import it by its package's name.`;
    return faultOfFloor(file, join(dirname(file), specifier));
  }
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;
  // By its own name, a file could reach any floor, and close a circle, unseen.
  if (name === user.name) return `${specifier} is this package. Import the file by its path.`;
  const isUndeclared = name.startsWith("@reins/") && !dependenciesOf(user).includes(name);
  return faultOfUsing(user, name) ?? (isUndeclared ? `${name} is not a dependency in package.json.` : undefined);
}

function* faultsOf(user: WorkspacePackage): Generator<string> {
  if (depthOf(user) < 0) {
    yield `${user.folder}: it has no layer. Give it one in scripts/check-layers.ts.`;
    return;
  }
  for (const name of dependenciesOf(user)) {
    const fault = faultOfUsing(user, name);
    if (fault) yield `${user.folder}/package.json: ${fault}`;
  }
  const graph: ImportGraph = new Map();
  for (const file of globSync(`${user.folder}/src/**/*.{ts,tsx}`, { cwd: root })) {
    const source = readFileSync(join(root, file), "utf8");
    const imported: string[] = [];
    graph.set(file, imported);
    for (const match of source.matchAll(importOf)) {
      const specifier = match[1] ?? match[2] ?? match[3] ?? "";
      if (specifier.startsWith(".")) imported.push(join(dirname(file), specifier));
      const fault = faultOfImport(user, file, specifier);
      if (fault) yield `${file}:${source.slice(0, match.index).split("\n").length}: ${fault}`;
    }
  }
  yield* circlesIn(graph);
}

const faults = packages.flatMap((user) => [...faultsOf(user)]);
console.log(faults.join("\n") || `Imports point down in all ${packages.length} packages.`);
process.exitCode = faults.length > 0 ? 1 : 0;
