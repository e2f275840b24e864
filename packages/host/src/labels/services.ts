// Gives the engine what it needs to follow labels. With no `labels` in the policy there is none, and nothing loads.
import type { Confinement } from "@reins/core";
import type { FolderLabels, LabelServices } from "@reins/engine";
import { createGovernance } from "../setup/governance.ts";
import { lazy } from "../setup/lazy.ts";
import { isUnconfined } from "../setup/sandbox.ts";
import type { Settings } from "../setup/settings.ts";

export function folderLabels(settings: Settings, confinement: () => Promise<Confinement>): FolderLabels | undefined {
  const { policy } = settings;
  if (!policy.labels) return undefined;
  const loaded = lazy(async () => {
    const { labelRules } = await import("@reins/authority");
    const { reachFinder } = await import("./reach.ts");
    return { rules: labelRules(policy, isUnconfined(settings)), ...reachFinder(settings, await confinement()) };
  });
  return {
    hasPrivatePaths: Boolean(policy.labels.privatePaths?.length),
    reachOf: async (call) => (await loaded()).reachOf(call),
    reachOfFiles: async (paths) => (await loaded()).reachOfFiles(paths),
    resultOf: async ({ tool }, { constraints }) => (await loaded()).rules.resultOf(tool, constraints),
  };
}

export function labelServices(settings: Settings, parts: Parameters<typeof createGovernance>[1]): LabelServices {
  const { policy } = settings;
  // The application's callback and the grants are for tool calls.
  const options = { ...settings.options, authorize: undefined };
  const { authorize } = createGovernance({ ...settings, options }, { ...parts, ignoresGrants: true });
  const authority = lazy(() => import("@reins/authority"));
  return {
    async ofWebhook() {
      const { labelRules, webhookTool } = await authority();
      return labelRules(policy).resultOf(webhookTool);
    },
    async authorizeWebhook(call) {
      const { webhookTool } = await authority();
      return authorize({ ...call, runId: "", tool: webhookTool, facts: {}, envelopes: [] });
    },
  };
}
