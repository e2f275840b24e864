// A trigger starts its files unattended, and perhaps as another principal, so they are host files.
import { dirname, resolve } from "node:path";
import { stepsOf } from "@reins/engine";
import { findExperts, loadManifest, loadRunManifest, usualExpertPlaces } from "@reins/formats";
import type { Settings } from "../settings.ts";

const moduleName = /\.[cm]?[jt]s$/i;
const expertFileName = /\.(md|toml|ya?ml|json)$/i;

/** Without `mayRunCode`, a manifest that is code is listed and not loaded. */
export async function triggerFiles(
  { config, baseDir }: Pick<Settings, "config" | "baseDir">,
  mayRunCode: boolean,
): Promise<string[]> {
  const files = new Set<string>();
  const isReadable = (file: string): boolean => mayRunCode || !moduleName.test(file);
  let usesExperts = false;

  for (const { run } of Object.values(config.triggers ?? {})) {
    const named = resolve(baseDir, run);
    const { agentFile = named } = isReadable(named) ? await loadRunManifest(named) : {};
    files.add(named).add(agentFile);
    if (!isReadable(agentFile)) continue;

    const loaded = await loadManifest(agentFile);
    for (const file of loaded.files) files.add(file);
    const manifest = loaded.value ?? loaded.salvaged;
    for (const { step, path } of manifest ? stepsOf(manifest) : []) {
      if (step.type !== "prompt" || step.expert === undefined) continue;
      usesExperts = true;
      const from = loaded.locate({ severity: "error", message: "", path: [...path, "expert"] }).file ?? agentFile;
      if (expertFileName.test(step.expert)) files.add(resolve(dirname(from), step.expert));
    }
  }
  if (!usesExperts) return [...files];

  // A key, such as a delegate's, is looked up in all of these, and an Expert that is put in one could hide another.
  const sources = [config.experts ?? []].flat();
  const places = [...sources, ...usualExpertPlaces].map((place) => resolve(baseDir, place));
  const { experts } = await findExperts({ cwd: baseDir, sources });
  return [...files, ...places, ...experts.map(({ file }) => file)];
}
