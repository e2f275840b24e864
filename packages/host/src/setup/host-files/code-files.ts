import { createRequire } from "node:module";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isJsonObject, type JsonObject } from "@reins/core";
import { ancestors, contains, resolveLinks } from "@reins/sandbox-kit";
import { tryStat } from "../try-read.ts";
import { cachedByFile, textOf } from "./file-cache.ts";
import { importsIn } from "./imports.ts";
import { entriesOf } from "./scan.ts";

const requireEndings = ["", ".js", ".json", ".node", "/package.json", "/index.js", "/index.json", "/index.node"];
const installedPackage = /^.*\/node_modules\/(?:@[^/]+\/)?[^/.@][^/]*/;
/** pnpm keeps a package together with the links to its dependencies. */
const pnpmFolder = /^.*\/node_modules\/\.pnpm\/[^/]+(?=\/node_modules\/)/;

const importsOf = cachedByFile((file) => importsIn(textOf(file)));
const manifestAt = cachedByFile((file): JsonObject => {
  try {
    const manifest: unknown = JSON.parse(textOf(file));
    return isJsonObject(manifest) ? manifest : {};
  } catch {
    return {};
  }
});

/** Collects programs and all that they load, with the places where Node would find a substitute first. */
export interface CodeFiles {
  paths: Set<string>;
  /** Where Node would load a file, if one appeared. A folder of that name does no harm. */
  freeModules: Set<string>;
  addFile(file: string): void;
  addImport(name: string, importer: string): void;
  addPackage(name: string, from: string): void;
  /** The package that a file is part of, wherever that is installed. */
  addPackageAround(file: string): void;
  /** Every package of a scope that is installed for a folder, and any that could be. */
  addScope(scope: string, from: string): void;
}

export function codeFiles(workspace: string): CodeFiles {
  const paths = new Set<string>();
  const freeModules = new Set<string>();
  const visited = new Set<string>();
  const isFirstVisit = (path: string): boolean => !visited.has(path) && Boolean(visited.add(path));

  function addFile(file: string): void {
    paths.add(file);
    if (!tryStat(file)) return;
    const real = resolveLinks(file);
    if (!isFirstVisit(real)) return;
    const installed = installedPackage.exec(real)?.[0];
    if (installed !== undefined && !contains(installed, workspace)) addPackageAt(installed);
    else if (isJavaScript(real)) {
      for (const { name, isRequired } of importsOf(real) ?? []) addImport(name, real, isRequired);
    }
  }

  function addImport(name: string, importer: string, isRequired = false): void {
    const from = dirname(importer);
    if (name.startsWith("file:///")) addModule(fileURLToPath(name), isRequired);
    else if (name.startsWith(".") || isAbsolute(name)) addModule(resolve(from, name), isRequired);
    else if (name.startsWith("#")) addAlias(name, importer);
    else {
      const packageName = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(name)?.[0];
      if (packageName !== undefined) addPackage(packageName, from);
    }
  }

  /** `require` and TypeScript's loaders try several endings, and the first that exists wins. */
  function addModule(path: string, isRequired: boolean): void {
    const endings = ["", ".js", ".json", ".ts", "/index.js", "/index.ts"];
    const candidates = [...endings.map((ending) => path + ending), path.replace(/js$/, "ts")];
    const found = candidates.find((candidate) => tryStat(candidate)?.isFile());
    if (found === undefined) {
      // For `import`, Node takes the name as it is written.
      for (const ending of isRequired ? requireEndings : [""]) {
        const candidate = path + ending;
        if (tryStat(candidate)?.isFile()) addFile(candidate);
        else freeModules.add(candidate);
      }
      return;
    }
    const earlier = candidates.slice(0, candidates.indexOf(found));
    for (const candidate of earlier) if (dirname(candidate) === dirname(path)) freeModules.add(candidate);
    addFile(found);
  }

  function addAlias(name: string, importer: string): void {
    try {
      addFile(createRequire(importer).resolve(name));
    } catch {
      // It is no import, or one that fails when it runs.
    }
  }

  function placesOf(name: string, from: string): string[] {
    return [...ancestors(from, "/"), from].reverse().map((folder) => join(folder, "node_modules", name));
  }

  function addPackage(name: string, from: string, optional = false): void {
    const places = placesOf(name, from);
    const found = places.find((place) => tryStat(join(place, "package.json")) !== undefined || !isFree(place));
    // A project may well install, for its own use, a package that one of the host's can do without.
    if (found === undefined && optional) return;
    for (const place of found === undefined ? places : places.slice(0, places.indexOf(found))) paths.add(place);
    if (found === undefined) return;
    const real = resolveLinks(found);
    if (!contains(real, workspace)) paths.add(found);
    addPackageAt(real);
  }

  function addPackageAt(folder: string): void {
    const holdsWorkspace = contains(folder, workspace);
    if (!(holdsWorkspace || contains(workspace, folder)) || !isFirstVisit(`${folder}/`)) return;
    const manifest = manifestAt(join(folder, "package.json")) ?? {};
    if (!holdsWorkspace) paths.add(pnpmFolder.exec(folder)?.[0] ?? folder);
    else if (Array.isArray(manifest.files)) {
      // The workspace is this package's own checkout, of which only the published part runs.
      for (const name of manifest.files) paths.add(join(folder, String(name)));
    }
    for (const field of ["dependencies", "optionalDependencies", "peerDependencies"]) {
      const names = isJsonObject(manifest[field]) ? Object.keys(manifest[field]) : [];
      for (const name of names) addPackage(name, folder, field !== "dependencies");
    }
  }

  return {
    paths,
    freeModules,
    addFile,
    addImport,
    addPackage,
    addPackageAround(file) {
      const folder = ancestors(resolveLinks(file), "/").findLast((each) => tryStat(join(each, "package.json")));
      if (folder !== undefined) addPackageAt(folder);
    },
    addScope(scope, from) {
      for (const place of placesOf(scope, from)) {
        paths.add(place);
        if (!tryStat(place) || !contains(workspace, resolveLinks(place))) continue;
        for (const { name } of entriesOf(place)) addPackage(`${scope}/${name}`, dirname(dirname(place)));
      }
    },
  };
}

/** Node passes over an empty folder, which a command is allowed to leave. */
function isFree(path: string): boolean {
  const stats = tryStat(path);
  return !stats || (stats.isDirectory() && entriesOf(path).length === 0);
}

/** A script with no ending says in its first line what runs it. */
const runsOnNode = cachedByFile((file) => /^#!.{0,99}\b(node|tsx|bun)\b/.test(textOf(file)));
const largestScript = 1024 * 1024;

function isJavaScript(file: string): boolean {
  if (/\.[cm]?[jt]sx?$/i.test(file)) return true;
  return !basename(file).includes(".") && (tryStat(file)?.size ?? 0) < largestScript && runsOnNode(file) === true;
}
