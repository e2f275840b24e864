import type { Reasoning } from "@reins/core";
import { quote, warning } from "../problems.ts";
import type { Checked } from "../schema.ts";

const tiers = Object.entries({ haiku: "fast", sonnet: "balanced", opus: "powerful" });

/** A Claude model becomes its tier, so that the agent runs on any host. Any other name is left for the host. */
export function readModel(model: string): Checked<string> {
  if (model === "inherit") return { problems: [] };
  const name = model.toLowerCase();
  const [family, tier] = tiers.find(([candidate]) => name.includes(candidate)) ?? [];
  if (model.includes("/") || tier === undefined) return { value: model, problems: [] };
  if (name === family) return { value: tier, problems: [] };
  const id = /^claude-[\w.-]+$/.test(model) ? model : "<model id>";
  const message = `${quote(model)} reads as the tier "${tier}", for which the host chooses the model.`;
  return { value: tier, problems: [warning(["model"], message, `To pin a model, write anthropic/${id}.`)] };
}

/** Claude Code also has `xhigh`, between `high` and `max`, and takes a number. */
export function readEffort(effort: Reasoning | "xhigh" | number | undefined): Checked<Reasoning> {
  if (effort === "xhigh") {
    return { value: "high", problems: [warning(["effort"], '"xhigh" reads as "high".', 'For more, write "max".')] };
  }
  if (typeof effort === "number") {
    return { problems: [warning(["effort"], "A number has no effect here.", "Write low, medium, high or max.")] };
  }
  return { value: effort, problems: [] };
}
