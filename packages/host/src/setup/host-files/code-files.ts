import { createRequire } from "node:module";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isJsonObject, type JsonObject } from "@reins/core";
import { ancestors, contains, resolveLinks } from "@reins/sandbox-kit";
import { tryStat } from "../try-read.ts";
import { cachedByFile } from "./file-cache.ts";
import { importsIn } from "./imports.ts";
import { readText, tryReadFolder } from "./read.ts";

const requireSuffixes = ["", ".js", ".json", ".node", "/package.json", "/index.js", "/index.json", "/index.node"];
const installedPackage = /^.*\/node_modules\/(?:@[^/]+\/)?[^/.@][^/]*/;
/** pnpm keeps a package together with the links to its dependencies. */
const pnpmFolder = /^.*\/node_modules\/\.pnpm\/[^/]+(?=\/node_modules\/)/;

const importsOf = cachedByFile((file) => importsIn(readText(file)));
const packageJsonAt = cachedByFile((file): JsonObject => {
  try {
    const packageJson: unknown = JSON.parse(readText(file));
    return isJsonObject(packageJson) ? packageJson : {};
  } catch {
    return {};
  }
});

/**
 * Collects programs and every file that they load. It also collects the paths that Node would try before those files,
 * since a file planted there would be loaded instead.
 */
export interface CodeFiles {
  paths: Set<string>;
  /** Paths from which Node would load a module if a file appeared there. A folder of that name does no harm. */
  absentModules: Set<string>;
  addFile(file: string): void;
  addImport(name: string, importer: string): void;
  addPackage(name: string, from: string): void;
  /** Adds the package that a file is part of, wherever that is installed. */
  addPackageAround(file: string): void;
  /** Adds every package of a scope that `from` can import, and the scope's folders, where more could be installed. */
  addScope(scope: string, from: string): void;
}

export function createCodeFiles(workspace: string): CodeFiles {
  const paths = new Set<string>();
  const absentModules = new Set<string>();
  const visited = new Set<string>();

  /** Gives false if the path was visited before. */
  function markVisited(path: string): boolean {
    if (visited.has(path)) return false;
    visited.add(path);
    return true;
  }

  function addFile(file: string): void {
    paths.add(file);
    if (!tryStat(file)) return;
    const real = resolveLinks(file);
    if (!markVisited(real)) return;

    const installed = installedPackage.exec(real)?.[0];
    if (installed !== undefined && !contains(installed, workspace)) {
      addPackageAt(installed);
    } else if (isJavaScript(real)) {
      for (const { name, isRequired } of importsOf(real) ?? []) addImport(name, real, isRequired);
    }
  }

  function addImport(name: string, importer: string, isRequired = false): void {
    const from = dirname(importer);
    if (name.startsWith("file:///")) {
      addModule(fileURLToPath(name), isRequired);
    } else if (name.startsWith(".") || isAbsolute(name)) {
      addModule(resolve(from, name), isRequired);
    } else if (name.startsWith("#")) {
      addAlias(name, importer);
    } else {
      const packageName = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(name)?.[0];
      if (packageName !== undefined) addPackage(packageName, from);
    }
  }

  /** `require` and TypeScript's loaders try several suffixes, and the first that exists wins. */
  function addModule(path: string, isRequired: boolean): void {
    const suffixes = ["", ".js", ".json", ".ts", "/index.js", "/index.ts"];
    const candidates = [...suffixes.map((suffix) => path + suffix), path.replace(/js$/, "ts")];
    const found = candidates.find((candidate) => tryStat(candidate)?.isFile());
    if (found === undefined) {
      // For `import`, Node takes the name as it is written.
      for (const suffix of isRequired ? requireSuffixes : [""]) {
        const candidate = path + suffix;
        if (tryStat(candidate)?.isFile()) addFile(candidate);
        else absentModules.add(candidate);
      }
      return;
    }

    const triedFirst = candidates.slice(0, candidates.indexOf(found));
    for (const candidate of triedFirst) {
      if (dirname(candidate) === dirname(path)) absentModules.add(candidate);
    }
    addFile(found);
  }

  function addAlias(name: string, importer: string): void {
    try {
      addFile(createRequire(importer).resolve(name));
    } catch {
      // The name does not resolve, so the import would fail too and load nothing.
    }
  }

  /** Where Node looks for a package, nearest first. */
  function lookupPathsOf(name: string, from: string): string[] {
    return [...ancestors(from, "/"), from].reverse().map((folder) => join(folder, "node_modules", name));
  }

  function addPackage(name: string, from: string, optional = false): void {
    const places = lookupPathsOf(name, from);
    const found = places.find(
      (place) => tryStat(join(place, "package.json")) !== undefined || !isMissingOrEmpty(place),
    );
    // A missing optional dependency is not reserved, since the project may want to install that package for itself.
    if (found === undefined && optional) return;

    const triedFirst = found === undefined ? places : places.slice(0, places.indexOf(found));
    for (const place of triedFirst) paths.add(place);
    if (found === undefined) return;

    const real = resolveLinks(found);
    if (!contains(real, workspace)) paths.add(found);
    addPackageAt(real);
  }

  function addPackageAt(folder: string): void {
    const holdsWorkspace = contains(folder, workspace);
    if (!(holdsWorkspace || contains(workspace, folder)) || !markVisited(`${folder}/`)) return;

    const packageJson = packageJsonAt(join(folder, "package.json")) ?? {};
    if (!holdsWorkspace) {
      paths.add(pnpmFolder.exec(folder)?.[0] ?? folder);
    } else if (Array.isArray(packageJson.files)) {
      // The workspace is this package's own checkout, of which only the published part runs.
      for (const name of packageJson.files) paths.add(join(folder, String(name)));
    }

    for (const field of ["dependencies", "optionalDependencies", "peerDependencies"]) {
      const names = isJsonObject(packageJson[field]) ? Object.keys(packageJson[field]) : [];
      for (const name of names) addPackage(name, folder, field !== "dependencies");
    }
  }

  return {
    paths,
    absentModules,
    addFile,
    addImport,
    addPackage,
    addPackageAround(file) {
      const folder = ancestors(resolveLinks(file), "/").findLast((each) => tryStat(join(each, "package.json")));
      if (folder !== undefined) addPackageAt(folder);
    },
    addScope(scope, from) {
      for (const place of lookupPathsOf(scope, from)) {
        paths.add(place);
        if (!tryStat(place) || !contains(workspace, resolveLinks(place))) continue;
        for (const { name } of tryReadFolder(place)) addPackage(`${scope}/${name}`, dirname(dirname(place)));
      }
    },
  };
}

/** Node skips an empty folder when it looks for a package, so a command is allowed to leave one. */
function isMissingOrEmpty(path: string): boolean {
  const stats = tryStat(path);
  return !stats || (stats.isDirectory() && tryReadFolder(path).length === 0);
}

/** A script with no extension names its interpreter in its first line. */
const runsOnNode = cachedByFile((file) => /^#!.{0,99}\b(node|tsx|bun)\b/.test(readText(file)));
const maxScriptBytes = 1024 * 1024;

function isJavaScript(file: string): boolean {
  if (/\.[cm]?[jt]sx?$/i.test(file)) return true;
  return !basename(file).includes(".") && (tryStat(file)?.size ?? 0) < maxScriptBytes && runsOnNode(file) === true;
}
