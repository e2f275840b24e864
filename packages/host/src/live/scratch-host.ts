import type { Action, HostConfig } from "@reins/core";
import type { Services } from "@reins/engine";
import { assemble, type Parts } from "../setup/parts.ts";
import type { Settings } from "../setup/settings.ts";

/** A few turns, and one short wait, are all that a check may cost. */
const limits: HostConfig["limits"] = { maxTurns: 4, modelRetries: 1, maxRetryAfterMs: 5000 };

/**
 * A host for one live check, which takes only the models, harnesses and policy from the user's settings. Its store is
 * in memory and its only Action is `action`. It has none of the project's instructions, listeners or telemetry.
 */
export async function openScratchHost(settings: Settings, action: Action): Promise<Parts> {
  const { providers, models, runtimes } = settings.config;
  const parts = await assemble({
    ...settings,
    config: {
      providers,
      models,
      runtimes,
      store: "memory:",
      limits: { ...limits, modelIdleMs: settings.config.limits?.modelIdleMs },
    },
    options: { models: settings.options.models, runtimes: settings.options.runtimes, actions: [action] },
  });
  const openWorkspace: Services["openWorkspace"] = async (log) => ({
    ...(await parts.services.openWorkspace(log)),
    instructions: async () => [],
  });
  return { ...parts, services: { ...parts.services, openWorkspace } };
}
