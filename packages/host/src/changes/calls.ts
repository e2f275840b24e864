import { ReinsError } from "@reins/core";
import { listPaths } from "../workspace/content.ts";
import type { Part } from "./folders.ts";
import type { RunFiles } from "./run-files.ts";

export interface FoundCall {
  /** Whether a part is that of the call, or of a call inside it. */
  includes(part: Part): boolean;
  /** The position of its latest record. */
  end: number;
}

/** Finds a call by its path or its id. A step's path stands for all its calls. */
export function findCall({ run, calls, folders }: RunFiles, reference: string): FoundCall {
  // A fork has the parts of its kept steps, and none of their other records.
  const parts = folders.flatMap((folder) => folder.parts);
  const known = [...calls, ...parts.map(({ path, call, position }) => ({ path, callId: call?.callId, end: position }))];

  let path = reference;
  if (!known.some((call) => isWithin(reference, call.path))) {
    const paths = [...new Set(known.filter(({ callId }) => callId === reference).map((call) => call.path))];
    if (paths.length > 1) {
      throw new ReinsError(
        "INVALID_INPUT",
        `Several calls of run ${run.id} have the id ${JSON.stringify(reference)}.`,
        {
          hint: `Name one by its path: ${listPaths(paths)}.`,
        },
      );
    }
    if (paths[0] === undefined) {
      throw new ReinsError("INVALID_INPUT", `Run ${run.id} has no call ${JSON.stringify(reference)}.`, {
        hint: `\`reins changes ${run.id}\` lists the calls that changed files.`,
      });
    }
    path = paths[0];
  }

  // A follow-up has the parts of the earlier runs too. Their paths recur in each run, and only the ids differ.
  const isOfThisRun = calls.some(({ callId }) => callId === reference);
  function isInside(call: { path: string; callId?: string }): boolean {
    if (!isWithin(path, call.path)) return false;
    if (path === reference) return true;
    return call.path === path ? call.callId === reference : isOfThisRun;
  }

  const inside = known.filter(isInside);
  return {
    includes: (part) => isInside({ path: part.path, callId: part.call?.callId }),
    end: inside.reduce((latest, { end }) => Math.max(latest, end), 0),
  };
}

function isWithin(outer: string, path: string): boolean {
  return path === outer || path.startsWith(`${outer}/`) || path.startsWith(`${outer}[`);
}
