import { ReinsError } from "@reins/core";
import { listPaths } from "../workspace/content.ts";
import type { Part } from "./folders.ts";
import type { KnownCall } from "./records.ts";
import type { RunFiles } from "./run-files.ts";

export interface FoundCall {
  /** Whether a part is that of the call, or of a call inside it. */
  includes(part: Part): boolean;
  /** The position of its latest record. */
  end: number;
}

/** Finds a call by its path or its id. A step's path stands for all its calls. */
export function findCall({ run, calls, folders, inheritedUntil }: RunFiles, reference: string): FoundCall {
  // A fork has the parts of its kept steps, and none of their other records.
  const parts = folders.flatMap((folder) => folder.parts);
  const known = [...calls, ...parts.map(callOf)];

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

  // A follow-up has the parts of the earlier runs too, and the same paths recur in each. Its own calls come first.
  const isNamed = (call: KnownCall): boolean =>
    path === reference ? isWithin(path, call.path) : call.callId === reference;
  const isOwn = known.some((call) => call.end > inheritedUntil && isNamed(call));
  const isInside = (call: KnownCall): boolean =>
    isOwn ? call.end > inheritedUntil && isWithin(path, call.path) : isNamed(call);

  return {
    includes: (part) => isInside(callOf(part)),
    end: known.filter(isInside).reduce((latest, { end }) => Math.max(latest, end), 0),
  };
}

function callOf({ path, call, position }: Part): KnownCall {
  return { path, callId: call?.callId, end: position };
}

function isWithin(outer: string, path: string): boolean {
  return path === outer || path.startsWith(`${outer}/`) || path.startsWith(`${outer}[`);
}
