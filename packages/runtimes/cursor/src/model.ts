import type { ModelSelection, SDKModel } from "@cursor/sdk";
import type { RuntimeOptions, Task, Tier } from "@reins/core";
import { chooseModel, type Relay } from "@reins/harness-kit";

// Each account has its own catalog, so a tier is a family: the first model listed whose id fits.
export const families: Record<Tier, string> = { fast: "composer", balanced: "sonnet", powerful: "opus" };

/** The model's name as far as it is known before the account's catalog has been fetched. */
export function wantedModel(task: Task, options: RuntimeOptions): string {
  return chooseModel({ title: "Cursor", tiers: families }, task, options, () => {});
}

/** Chooses the model and its reasoning effort from the account's catalog. */
export function selectModel(catalog: SDKModel[], options: RuntimeOptions, { task, notice }: Relay): ModelSelection {
  const ofTier = (tier: Tier): string =>
    (catalog.find(({ id }) => id.includes(families[tier])) ?? catalog[0])?.id ?? "default";
  const tiers = { fast: ofTier("fast"), balanced: ofTier("balanced"), powerful: ofTier("powerful") };
  const find = (name: string): SDKModel | undefined =>
    catalog.find(({ id, aliases }) => id === name || aliases?.includes(name));

  let id = chooseModel({ title: "Cursor", tiers }, task, options, notice);
  if (task.model !== undefined && !find(id)) {
    id = options.model ?? tiers[task.tier];
    notice("warning", `Cursor cannot run ${task.model}, so it uses ${id}.`);
  }

  const effort = find(id)?.parameters?.find(
    (parameter) =>
      /effort|reasoning|thinking/i.test(parameter.id) && parameter.values.some(({ value }) => value === task.reasoning),
  );
  if (effort) return { id, params: [{ id: effort.id, value: task.reasoning }] };
  notice("info", `${id} has no ${task.reasoning} reasoning on Cursor, so it uses its default.`);
  return { id };
}
