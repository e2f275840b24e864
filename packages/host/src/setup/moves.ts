// What the engine asks of the host when it moves a task to another runtime or model.
import { type ModelChoice, type RuntimeName, refuseErrors } from "@reins/core";
import type { MoveServices, Target } from "@reins/engine";
import type { Models } from "./models.ts";
import { parseRuntimeName, type Runtimes } from "./runtimes.ts";
import type { Settings } from "./settings.ts";

export function createMoves({ config }: Settings, models: Models, runtimes: Runtimes): MoveServices {
  async function callsHostModels(runtime: RuntimeName): Promise<boolean> {
    return (await runtimes.open(runtime)).durability === "replayed";
  }

  /** A harness calls one provider, so it can take only those of a profile's fallbacks that are at the same one. */
  async function modelFallbacks(runtime: RuntimeName, model: ModelChoice | undefined): Promise<string[]> {
    const names = models.fallbacksOf(model);
    if (names.length === 0 || (await callsHostModels(runtime).catch(() => false))) return names;
    const [provider] = models.harnessModel(model, runtime).model?.split("/") ?? [];
    return names.filter((name) => provider !== undefined && models.idOf(name).startsWith(`${provider}/`));
  }

  return {
    async fallbacks(runtime, model) {
      const otherModels = (await modelFallbacks(runtime, model)).map((name): Target => ({ runtime, model: name }));
      const otherRuntimes = config.runtimes?.[runtime]?.fallback ?? [];
      return [...otherModels, ...otherRuntimes.map((name) => ({ runtime: parseRuntimeName(name) }))];
    },

    modelName(runtime, choice) {
      if (runtime === "native") return models.idOf(choice);
      const { tier, model } = models.harnessModel(choice, runtime);
      return model ?? config.runtimes?.[runtime]?.model ?? tier;
    },

    async check(runtime, model) {
      refuseErrors((await runtimes.status(runtime)).problems);
      if (await callsHostModels(runtime)) await models.model(model);
    },
  };
}
