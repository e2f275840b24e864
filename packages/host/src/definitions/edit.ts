import { resolve } from "node:path";
import type { ManifestInput, Problem } from "@reins/core";
import type { Definition } from "@reins/engine";
import { detectKind } from "@reins/formats";
import type { Parts } from "../setup/parts.ts";
import { type Examined, examine, examineLoaded } from "./examine.ts";

/**
 * Loads and checks the edited definition for a replay or a fork. `source` is a manifest or, if the run was of one
 * Expert, that Expert's key or file.
 */
export async function examineEdit(
  parts: Parts,
  { manifest }: Definition,
  source: ManifestInput | string,
): Promise<Examined> {
  const [step, ...more] = manifest.steps;
  const wasExpert = step?.type === "prompt" && step.expert !== undefined && more.length === 0;
  if (typeof source !== "string" || !wasExpert) return examine(parts, source);
  const { kind } = await detectKind(resolve(parts.settings.cwd, source));
  const isKey = kind === undefined && !/\.(ya?ml|json|toml|[cm]?[jt]s)$/.test(source);
  if (kind !== "experts" && !isKey) return examine(parts, source);
  const value = { ...manifest, steps: [{ ...step, expert: source }] };
  return examineLoaded(parts, { value, problems: [], locate: ({ path: _path, ...problem }: Problem) => problem });
}
