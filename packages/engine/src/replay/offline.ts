import type { Isolate, Policy, Runtime, RuntimeName, Store, Tool } from "@reins/core";
import { isNamed } from "../call/toolset.ts";
import { systemClock } from "../context/clock.ts";
import { type ListedTool, refuseLive, replayStub } from "../context/host-values.ts";
import type { ArtifactLimits, EngineLimits, Services } from "../context/services.ts";
import type { Workspace } from "../context/workspace.ts";
import { keys } from "../journal/keys.ts";
import { parentKey } from "../journal/record.ts";
import { childrenOf, followsLabels, lastName, lastSettings, type Recording } from "./recording.ts";

/** What a replay borrows from the host. None of it reaches outside. */
export interface ReplayServices extends Pick<Services, "conditions" | "limits" | "secrets"> {
  policy: Policy;
  isolate(): Promise<Isolate>;
  artifactLimits: ArtifactLimits;
  /** An empty store, which is thrown away. */
  scratch(): Store;
  /** Asked only for a runtime that ran the engine's own model calls. */
  runtime(name: RuntimeName): Promise<Runtime>;
}

/** Services that stand in for the host as it was in the recorded run. None of them reaches outside. */
export async function offlineServices(host: ReplayServices, recording: Recording): Promise<Omit<Services, "store">> {
  const { conditions, policy, secrets, isolate, artifactLimits } = host;
  const runtimes = new Map<string, Runtime>();
  for (const { key, body } of recording.entries) {
    // Loaded first, so that a package that is not installed is an error and not a difference.
    if (lastName(key) === keys.program) await isolate();
    if ((body.type !== "task.started" && body.type !== "task.moved") || runtimes.has(body.runtime)) continue;
    const calledModel = childrenOf(recording.at(workAfter(key)), "turn[").length > 0;
    if (calledModel) runtimes.set(body.runtime, await host.runtime(body.runtime as RuntimeName));
  }
  const limits = lastSettings(recording).limits as Partial<EngineLimits> | undefined;
  const unbounded = { maxTotalTokens: undefined, maxCostUsd: undefined, maxDurationMs: undefined };
  const named = (pattern: string): Tool[] => {
    const known = [...recording.tools.values()].filter((tool) => isNamed(pattern, tool));
    return (known.length > 0 ? known : [unknownTool(pattern)]).map(replayStub);
  };
  const workspace: Workspace = {
    instructions: async () => [],
    folderInstructions: async () => [],
    tools: async ({ names }) => names.flatMap(named),
    // Only a delegate's or a program's call gets this far, and only if the record shows that it went ahead.
    authorize: async () => ({ decision: "allow", rule: "replay", reason: "It went ahead in the recorded run." }),
    worktree: async () => workspace,
  };
  return {
    conditions,
    secrets,
    secretsFor: () => secrets,
    clock: systemClock,
    limits: { ...host.limits, ...limits, ...unbounded },
    tasks: {
      reasoning: policy.model.reasoning,
      runtime: async (name) => runtimes.get(name) ?? { durability: "continued", run: refuseLive },
      payer: async () => undefined,
      model: async () => ({ model: { id: "recorded", call: refuseLive }, contextWindow: Number.MAX_SAFE_INTEGER }),
      harnessModel: () => ({ tier: policy.model.class }),
      price: () => undefined,
    },
    moves: { fallbacks: async () => [], modelName: () => "recorded", check: refuseLive },
    calls: {
      envelopes: async () => [],
      permissions: async () => [],
      offers: (tool) => tool.source === "engine" || (tool as ListedTool).offered,
      skill: () => ({ open: async () => [] }),
      isolate,
    },
    webhooks: {
      allows: () => false,
      secret: () => undefined,
      fetch: () => Promise.reject(new Error("A replay sends nothing.")),
    },
    code: { exec: refuseLive, allowsEnvironment: () => false, artifactLimits },
    labels: followsLabels(recording) ? { ofWebhook: async () => [], authorizeWebhook: refuseLive } : undefined,
    workspace,
    openWorkspace: async () => workspace,
  };
}

/** Where the turns are that follow a task's start, or its move. */
function workAfter(key: string): string {
  const round = parentKey(key);
  const name = lastName(key);
  return name === keys.task ? round : `${round}/${name.replace(keys.moved.prefix, keys.leg.prefix)}`;
}

/** A name that the recorded run never asked for. Being offered is enough to make it a difference. */
function unknownTool(name: string): ListedTool {
  return {
    id: name,
    name,
    description: "",
    inputSchema: {},
    offered: true,
    source: "action",
    realm: "unknown",
    kind: "write",
    risk: "high",
    irreversible: true,
    recovery: "ask",
  };
}
