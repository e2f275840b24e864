// The host's `changes`, `diff`, `undo` and `apply`. They load, with the code for git, when one is first called.

import { ReinsError } from "@reins/core";
import { z } from "zod";
import type { ApplyOptions, ApplyResult, DiffOptions, RunDiff, UndoOptions, UndoResult } from "../api/changes.ts";
import { noteUndo } from "../conversation/undone.ts";
import { parseInput } from "../parse-input.ts";
import { apply } from "./apply.ts";
import { diff } from "./diff.ts";
import type { Target } from "./run-files.ts";
import { undo } from "./undo.ts";

export { changes as changesOfRun } from "./summary.ts";

const name = z.string().min(1).optional();
const flag = z.boolean().optional();

// Every unknown option is refused: a misspelt `to` or `dryRun` would change more than the caller meant.
const diffSchema = z.strictObject({
  from: name,
  call: name,
  stat: flag,
  offset: z.int().min(0).optional(),
  limit: z.int().min(1).optional(),
  maxBytes: z.int().min(0).optional(),
});
const undoSchema = z.strictObject({ to: name, redo: flag, dryRun: flag });
const applySchema = z.strictObject({ from: name, branch: name, dryRun: flag });

export function diffRun(target: Target, given: DiffOptions | undefined, isTenantView: boolean): Promise<RunDiff> {
  return diff(target, parseInput(diffSchema, given ?? {}), isTenantView);
}

export async function undoRun(target: Target, given: UndoOptions | undefined): Promise<UndoResult> {
  const options = parseInput(undoSchema, given ?? {});
  if (options.redo && options.to !== undefined) {
    throw new ReinsError("INVALID_INPUT", "A redo takes back the latest undo whole, so it cannot stop at a call.", {
      hint: "Redo first, and then undo to that call.",
    });
  }
  const result = await undo(target, options);
  return options.dryRun ? result : noteUndo(target.store, target.run, result, options.redo);
}

export function applyRun(target: Target, given: ApplyOptions | undefined): Promise<ApplyResult> {
  const options = parseInput(applySchema, given ?? {});
  if (options.dryRun && options.branch !== undefined) {
    throw new ReinsError("INVALID_INPUT", "Making a branch has no dry run.", {
      hint: `It changes none of your files. \`reins diff ${target.run.id}\` shows what the branch would get.`,
    });
  }
  return apply(target, options);
}
