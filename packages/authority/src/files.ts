import { posix } from "node:path";
import type { CallFacts, Confinement, Decision } from "@reins/core";
import { pathRules, storeFolder } from "./path-rules.ts";
import { deny, quote } from "./verdicts.ts";

type Access = NonNullable<CallFacts["paths"]>[number];

const maxPathLength = 4096;

/** Gives a function that returns the denial of one file access, or undefined if the access is allowed. */
export function fileAccessChecker(confinement: Confinement): (access: Access) => Decision | undefined {
  const { workspace, hiddenPaths, worktree } = confinement;
  const rules = pathRules(confinement);
  /** A path relative to the workspace, or undefined if it is outside. */
  const within = (path: string): string | undefined => {
    const relative = posix.relative(workspace, path);
    const isOutside = !posix.isAbsolute(path) || relative === ".." || relative.startsWith("../");
    if (isOutside) return undefined;
    return relative || ".";
  };

  return ({ path, real, access }) => {
    if (Math.max(path.length, real.length) > maxPathLength) {
      return deny("limits.path", `A path may have at most ${maxPathLength} characters.`);
    }

    const named = quote(within(path) ?? path);
    const protectedBy = rules.protectedBy(path) ?? rules.protectedBy(real);
    if (protectedBy === storeFolder || (protectedBy !== undefined && hiddenPaths.includes(protectedBy))) {
      return deny("store", `${named} is part of the host's store, which no agent reads or writes. Go on without it.`);
    }
    if (protectedBy !== undefined) {
      return deny(
        `safety.protected_paths[${JSON.stringify(protectedBy)}]`,
        `${named} is protected, so it can be neither read nor written by any means. Go on without it.`,
      );
    }
    if (within(real) === undefined) {
      const verb = within(path) === undefined ? "is" : "leads through a link to a place";
      return deny("workspace", `${named} ${verb} outside the workspace. Use a path inside ${workspace}.`);
    }

    if (access !== "write") return undefined;

    const readOnlyBy = rules.readOnlyBy(path) ?? rules.readOnlyBy(real);
    if (readOnlyBy !== undefined) {
      return deny(
        `host_files[${JSON.stringify(within(readOnlyBy) ?? readOnlyBy)}]`,
        `${named} configures the host, git or a harness, so no agent writes it. Describe the change for a person to make.`,
      );
    }
    const borrowed = worktree?.borrowed.find(({ target }) => real === target || real.startsWith(`${target}/`));
    if (borrowed === undefined) return undefined;
    return deny(
      "worktree",
      `${named} is in ${quote(within(borrowed.target) ?? borrowed.target)}, an ignored folder that this worktree ` +
        "borrows from the user. Write the file somewhere else. A shell command may change the folder for this " +
        "worktree alone, but that change never reaches the user.",
    );
  };
}
