import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { type CallFacts, type Confinement, ReinsError, type ToolContext } from "@reins/core";
import { diskPath } from "./borrowed.ts";

type Access = "read" | "write";

export interface Location {
  /** Absolute, with symbolic links left as the caller wrote them. */
  path: string;
  /** Absolute, with every symbolic link resolved. */
  real: string;
}

const maxLinks = 40;

/** The facts on which the policy decides a call that accesses one path. */
export async function pathFacts(confinement: Confinement, givenPath: string, access: Access): Promise<CallFacts> {
  return { paths: [{ ...(await locate(confinement, givenPath)), access }] };
}

/** Resolves the path again, and fails if it no longer leads to the place for which the call was authorized. */
export async function authorizedLocation(
  confinement: Confinement,
  givenPath: string,
  access: Access,
  { facts }: ToolContext,
): Promise<Location> {
  const location = await locate(confinement, givenPath);
  if (facts.paths?.some((fact) => fact.real === location.real && fact.access === access)) return location;
  throw new ReinsError(
    "PATH_CHANGED",
    `${givenPath} no longer leads to the place for which this call was authorized.`,
    {
      hint: "A link changed in the meantime. Call the tool again.",
    },
  );
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Relative to the workspace if it is inside, otherwise absolute. */
export function displayPath({ workspace }: Confinement, path: string): string {
  return isWithin(workspace, path) ? relative(workspace, path) || "." : path;
}

export async function locate(confinement: Confinement, givenPath: string): Promise<Location> {
  const { workspace, home } = confinement;
  if (givenPath.includes("\0")) {
    throw new ReinsError("INVALID_ARGUMENTS", "A path cannot hold a NUL character.", { hint: "Remove it." });
  }
  const expanded = givenPath === "~" || givenPath.startsWith("~/") ? home + givenPath.slice(1) : givenPath;
  let links = 0;

  /** Like `realpath`, but also resolves a path that does not exist yet, and a link to such a path. */
  async function follow(path: string): Promise<string> {
    const existing = await realpath(path).catch(() => undefined);
    if (existing !== undefined) return existing;
    if (dirname(path) === path) return path;

    const candidate = join(await follow(dirname(path)), basename(path));
    const target = await readlink(diskPath(confinement, candidate)).catch(() => undefined);
    if (target === undefined) return realpath(candidate).catch(() => candidate);

    links++;
    if (links > maxLinks) {
      throw new ReinsError("FILE_ERROR", `${givenPath} leads into a loop of symbolic links.`, {
        hint: "Use another path.",
      });
    }
    return follow(joinUnnormalized(dirname(candidate), target));
  }

  return { path: resolve(workspace, expanded), real: await follow(joinUnnormalized(workspace, expanded)) };
}

/** `path.join` would drop `link/..`, which really is the parent of the link's target. */
function joinUnnormalized(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + sep + path;
}
