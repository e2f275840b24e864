import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { type CallFacts, type Confinement, ReinsError, type ToolContext } from "@reins/core";

type Access = "read" | "write";

export interface Location {
  /** Absolute, as it was named. */
  path: string;
  /** With every symlink resolved. */
  real: string;
}

const mostLinks = 40;

export async function pathFacts(confinement: Confinement, named: string, access: Access): Promise<CallFacts> {
  return { paths: [{ ...(await locate(confinement, named)), access }] };
}

/** Where `named` leads now, provided that this is the place on which the call was authorized. */
export async function authorizedLocation(
  confinement: Confinement,
  named: string,
  access: Access,
  { facts }: ToolContext,
): Promise<Location> {
  const location = await locate(confinement, named);
  if (facts.paths?.some((fact) => fact.real === location.real && fact.access === access)) return location;
  throw new ReinsError("PATH_CHANGED", `${named} no longer leads to the place for which this call was authorized.`, {
    hint: "A link changed in the meantime. Call the tool again.",
  });
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Relative to the workspace if it is inside, otherwise absolute. */
export function shownPath({ workspace }: Confinement, path: string): string {
  return isWithin(workspace, path) ? relative(workspace, path) || "." : path;
}

async function locate({ workspace, home }: Confinement, named: string): Promise<Location> {
  if (named.includes("\0")) {
    throw new ReinsError("INVALID_ARGUMENTS", "A path cannot hold a NUL character.", { hint: "Remove it." });
  }
  const expanded = named === "~" || named.startsWith("~/") ? home + named.slice(1) : named;
  let links = 0;

  /** Like `realpath`, but also for what does not exist yet, and through a link to such a place. */
  async function follow(path: string): Promise<string> {
    const existing = await realpath(path).catch(() => undefined);
    if (existing !== undefined || dirname(path) === path) return existing ?? path;
    const candidate = join(await follow(dirname(path)), basename(path));
    const target = await readlink(candidate).catch(() => undefined);
    if (target === undefined) return realpath(candidate).catch(() => candidate);
    if (++links > mostLinks) {
      throw new ReinsError("FILE_ERROR", `${named} leads into a loop of symbolic links.`, {
        hint: "Use another path.",
      });
    }
    return follow(from(dirname(candidate), target));
  }

  return { path: resolve(workspace, expanded), real: await follow(from(workspace, expanded)) };
}

/** Does not normalise: `link/..` is the parent of the link's target. */
function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + sep + path;
}
