import { posix } from "node:path";
import type { CallFacts, Confinement, Decision } from "@reins/core";
import { pathRules, storeFolder } from "./path-rules.ts";
import { deny, quote } from "./verdicts.ts";

type Access = NonNullable<CallFacts["paths"]>[number];

const longestPath = 4096;

/** Gives the denial of one file access, if there is one. */
export function fileJudge(confinement: Confinement): (access: Access) => Decision | undefined {
  const { workspace, hiddenPaths } = confinement;
  const rules = pathRules(confinement);
  const within = (path: string): string | undefined => {
    const relative = posix.relative(workspace, path);
    return !posix.isAbsolute(path) || relative === ".." || relative.startsWith("../") ? undefined : relative || ".";
  };

  return ({ path, real, access }) => {
    if (Math.max(path.length, real.length) > longestPath) {
      return deny("limits.path", `A path may have at most ${longestPath} characters.`);
    }
    const named = quote(within(path) ?? path);
    const closedBy = rules.protectedBy(path) ?? rules.protectedBy(real);
    if (closedBy === storeFolder || (closedBy !== undefined && hiddenPaths.includes(closedBy))) {
      return deny("store", `${named} is part of the host's store, which no agent reads or writes. Go on without it.`);
    }
    if (closedBy !== undefined) {
      return deny(
        `safety.protected_paths[${JSON.stringify(closedBy)}]`,
        `${named} is protected, so it can be neither read nor written by any means. Go on without it.`,
      );
    }
    if (within(real) === undefined) {
      const verb = within(path) === undefined ? "is" : "leads through a link to a place";
      return deny("workspace", `${named} ${verb} outside the workspace. Use a path inside ${workspace}.`);
    }
    const lockedBy = access === "write" ? (rules.readOnlyBy(path) ?? rules.readOnlyBy(real)) : undefined;
    if (lockedBy === undefined) return undefined;
    return deny(
      `host_files[${JSON.stringify(within(lockedBy) ?? lockedBy)}]`,
      `${named} configures the host, git or a harness, so no agent writes it. Describe the change for a person to make.`,
    );
  };
}
