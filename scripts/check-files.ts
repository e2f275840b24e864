/** The rules for imports between the files of one package: the order of the engine's folders, and no cycles. */

/** Each source file, with the files of its own package that it imports. Paths start at the repository's root. */
export type ImportGraph = Map<string, string[]>;

/** The layers inside the engine, called floors, from the top. A file may use its own folder and those in later rows. */
const floors = [
  ["attempt"],
  ["replay"],
  ["steps"],
  ["task"],
  ["call"],
  ["context"],
  ["journal", "language"],
  ["labels"],
];

/** Files that may import each other in a circle, because the thing itself is recursive. */
const recursive = [
  // Steps within steps.
  /^packages\/engine\/src\/steps\/(step|runners|schedule|loop|manifest)\.ts$/,
  // Tasks within tasks.
  /^packages\/engine\/src\/task\/(task|delegates)\.ts$/,
];

function folderInEngine(file: string): string | undefined {
  return /^packages\/engine\/src\/([^/]+)\//.exec(file)?.[1];
}

function floorOf(folder: string): number {
  return floors.findIndex((folders) => folders.includes(folder));
}

export function faultOfFloor(file: string, imported: string): string | undefined {
  const from = folderInEngine(file);
  const to = folderInEngine(imported);
  if (from === undefined || from === to) return undefined;
  if (floorOf(from) < 0) return `the folder ${from} has no floor. Give it one in scripts/check-files.ts.`;
  if (to !== undefined && floorOf(to) > floorOf(from)) return undefined;
  return `the engine's ${from} may not use ${to ?? "its entry point"}. Move what they share to a lower floor.`;
}

function reachableFrom(graph: ImportGraph, start: string): Set<string> {
  const reached = new Set(graph.get(start));
  // A set's iterator also visits what is added on the way.
  for (const file of reached) {
    for (const next of graph.get(file) ?? []) reached.add(next);
  }
  return reached;
}

/** One fault for each group of files that all import each other, directly or not. Imports of types count too. */
export function* circlesIn(graph: ImportGraph): Generator<string> {
  const reachable = new Map([...graph.keys()].map((file) => [file, reachableFrom(graph, file)]));
  for (const [file, reached] of reachable) {
    const circle = [...reached].filter((other) => reachable.get(other)?.has(file)).sort();
    // Every member finds the same group, so only the first reports it.
    if (circle[0] !== file) continue;
    if (recursive.some((pattern) => circle.every((member) => pattern.test(member)))) continue;
    yield `${circle.join(", ")}: these import each other. Move what they share, often a type, into a file below them.`;
  }
}
