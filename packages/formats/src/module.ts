import { readFileSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import nodeModule, { type ResolveFnOutput, type ResolveHookSync } from "node:module";
import { pathToFileURL } from "node:url";
import { formatProblem, messageOf, type Problem, ReinsError } from "@reins/core";
import { error } from "./problems.ts";
import { fileError, unreadable } from "./text.ts";

const ownPackage = /^(@reins\/|zod(\/|$))/;
const ownLocations = new Set([import.meta.url].filter(Boolean));
/** The files asked for and the local files that they import. The hook leaves every other module alone. */
const userModules = new Set<string>();
/** The modification time of each file when it was first imported. */
const firstVersions = new Map<string, number>();
const hints: Record<string, string> = {
  ERR_MODULE_NOT_FOUND: "Install the package, or give a local file's name with its extension.",
  ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX: "Types are only erased: avoid enums, namespaces and parameter properties.",
  ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING: "Publish the file as JavaScript.",
};

export function isModule(file: string): boolean {
  return /\.[mc]?[jt]s$/i.test(file);
}

/** If a user's file cannot find `@reins/*` or `zod`, they are also resolved as if the module at `url` imported them. */
export function resolveOwnPackagesFrom(url: string): void {
  ownLocations.add(url);
}

/** Runs a TypeScript or JavaScript file and returns its default export. Throws `INVALID_INPUT`. */
export async function loadModule(file: string): Promise<unknown> {
  let url: string | undefined;
  try {
    url = await urlOf(file);
    if (userModules.size === 0) nodeModule.registerHooks({ resolve });
    userModules.add(url);
    const exported: { default?: unknown } = await import(/* @vite-ignore */ url);
    if (exported.default !== undefined) return exported.default;
    throw unreadable("The file has no default export.", "Add `export default` before its definition.");
  } catch (cause) {
    const found = ReinsError.is(cause) && cause.problems.length > 0 ? cause.problems : [toProblem(cause, url)];
    const problems = found.map((problem) => ({ file, ...problem }));
    throw new ReinsError("INVALID_INPUT", problems.map(formatProblem).join("\n"), { problems, cause });
  }
}

/** Node caches a module by its URL, so a file that has changed needs a new one. */
async function urlOf(file: string): Promise<string> {
  const stats = await stat(file).catch((cause) => Promise.reject(fileError(cause)));
  if (stats.isDirectory()) throw fileError({ code: "EISDIR" });
  const url = pathToFileURL(await realpath(file)).href;
  if (!firstVersions.has(url)) firstVersions.set(url, stats.mtimeMs);
  return firstVersions.get(url) === stats.mtimeMs ? url : `${url}?version=${stats.mtimeMs}`;
}

const resolve: ResolveHookSync = (specifier, context, next) => {
  const parentURL = context.parentURL ?? "";
  const fromUser = userModules.has(parentURL);
  if (userModules.has(specifier) || (fromUser && specifier.startsWith("."))) {
    const resolved = next(specifier, context);
    userModules.add(resolved.url);
    return withModuleFormat(resolved);
  }
  if (!fromUser || !ownPackage.test(specifier)) return next(specifier, context);

  let failure: unknown;
  for (const location of [parentURL, ...ownLocations]) {
    try {
      return next(specifier, { ...context, parentURL: location });
    } catch (cause) {
      failure ??= cause;
    }
  }
  throw failure;
};

/** A file with `import` or `export` is a module whatever its package's `type` says, and Node need not warn of it. */
function withModuleFormat(resolved: ResolveFnOutput): ResolveFnOutput {
  const url = new URL(resolved.url);
  const language = /\.([jt])s$/.exec(url.pathname)?.[1];
  if (!language) return resolved;
  const code = new TextDecoder().decode(readFileSync(url));
  if (!/^[ \t]*(import|export)[\s{*]|\bexport default\b/m.test(code)) return resolved;
  return { ...resolved, format: language === "t" ? "module-typescript" : "module" };
}

function toProblem(cause: unknown, url: string | undefined): Problem {
  const { code = "", stack = "" } = cause instanceof Error ? (cause as NodeJS.ErrnoException) : {};
  const reason = messageOf(cause).split("\n")[0]?.replace(/\.$/, "");
  const problem = error([], `The file failed to load: ${reason}.`, hints[code] ?? "Correct the code.");
  const afterUrl = url ? stack.split(url)[1] : undefined;
  const [, line, column] = /^:(\d+)(?::(\d+))?/.exec(afterUrl ?? "") ?? [];
  return { ...problem, ...(line && { line: Number(line) }), ...(column && { column: Number(column) }) };
}
