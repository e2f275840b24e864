import {
  type Difference,
  isJsonObject,
  matchesWildcard,
  type Runtime,
  type RuntimeName,
  type Store,
  type Tool,
} from "@reins/core";
import { type Definition, nameOf } from "../journal/record.ts";
import { startRun } from "../run/lifecycle.ts";
import type { EngineLimits, Services } from "../services.ts";
import { Oracle } from "./oracle.ts";
import { childrenOf, type ListedTool, lastName, parentKey, type Recording, recordedValue } from "./recording.ts";
import { refuseLive, standIn } from "./supplied.ts";

/** What a replay borrows from the host. None of it reaches outside. */
export interface ReplayServices
  extends Pick<Services, "conditions" | "limits" | "policy" | "secrets" | "isolate" | "artifactLimits"> {
  /** An empty store, which is thrown away. */
  scratch(): Store;
  /** Asked only for a runtime that ran the engine's own model calls. */
  runtime(name: RuntimeName): Promise<Runtime>;
}

/**
 * Runs the pinned definition, and then `edited`, with the record standing in for the world. Gives the first difference
 * or, with `everyStep`, the first in each top-level step.
 */
export async function replayRun(
  host: ReplayServices,
  recording: Recording,
  edited?: Definition,
  everyStep = false,
): Promise<Difference[]> {
  const services = await offline(host, recording);
  async function pass(definition: Definition, oracle: Oracle): Promise<Difference[]> {
    const scratch = host.scratch();
    const store: Store = Object.assign(Object.create(scratch), {
      blob: async (runId: string, hash: string) => (await recording.blob(hash)) ?? scratch.blob(runId, hash),
    });
    const attempt = await startRun({ ...services, store }, recording.runId, { ...definition, budget: {} }, { oracle });
    const ending = await attempt.ending;
    if (everyStep) return oracle.differences;
    oracle.conclude(ending, new Set(definition.manifest.steps.map(({ id }) => nameOf(id))));
    return oracle.differences.slice(0, 1);
  }
  const first = new Oracle(recording, host.secrets, { everyStep });
  const own = await pass(recording.definition, first);
  if (!edited || (own.length > 0 && !everyStep)) return own;
  return pass(edited, new Oracle(recording, host.secrets, { everyStep, baseline: first.learned }));
}

/** The host as the record describes it. */
async function offline(host: ReplayServices, recording: Recording): Promise<Omit<Services, "store">> {
  const { conditions, policy, secrets, isolate, artifactLimits } = host;
  const runtimes = new Map<string, Runtime>();
  for (const { key, body } of recording.entries) {
    // Loaded first, so that a package that is not installed is an error and not a difference.
    if (lastName(key) === "@program") await isolate();
    if (body.type !== "task.started" || runtimes.has(body.runtime)) continue;
    const calledModel = childrenOf(recording.at(parentKey(key)), "turn[").length > 0;
    if (calledModel) runtimes.set(body.runtime, await host.runtime(body.runtime as RuntimeName));
  }
  const settings = recordedValue(childrenOf(recording.at(""), "@settings[").at(-1));
  const limits = isJsonObject(settings) ? (settings.limits as Partial<EngineLimits>) : {};
  const unbounded = { maxTotalTokens: undefined, maxCostUsd: undefined, maxDurationMs: undefined };
  const named = (pattern: string): Tool[] => {
    const isNamed = ({ id, name }: ListedTool): boolean => [id, name].some((text) => matchesWildcard(pattern, text));
    const known = [...recording.tools.values()].filter(isNamed);
    return (known.length > 0 ? known : [unknownTool(pattern)]).map(standIn);
  };
  return {
    ...{ conditions, policy, secrets, isolate, artifactLimits, limits: { ...host.limits, ...limits, ...unbounded } },
    runtime: async (name) => runtimes.get(name) ?? { durability: "continued", run: refuseLive },
    secretsFor: () => secrets,
    payer: async () => undefined,
    model: async () => ({ model: { id: "recorded", call: refuseLive }, contextWindow: Number.MAX_SAFE_INTEGER }),
    harnessModel: () => ({ tier: policy.model.class }),
    price: () => undefined,
    instructions: async () => [],
    tools: async ({ names }) => names.flatMap(named),
    skill: () => ({ open: async () => [] }),
    envelopes: async () => [],
    offers: (tool) => tool.source === "engine" || (tool as ListedTool).offered,
    // Only a delegate's or a program's call gets this far, and only if the record shows that it went ahead.
    authorize: async () => ({ decision: "allow", rule: "replay", reason: "It went ahead in the recorded run." }),
    webhooks: {
      allows: () => false,
      secret: () => undefined,
      fetch: () => Promise.reject(new Error("A replay sends nothing.")),
    },
    exec: refuseLive,
    allowsEnvironment: () => false,
  };
}

/** A name that the recorded run never asked for. Being offered is enough to make it a difference. */
function unknownTool(name: string): ListedTool {
  return {
    ...{ id: name, name, description: "", inputSchema: {}, offered: true, source: "action", realm: "unknown" },
    ...{ kind: "write", risk: "high", irreversible: true, recovery: "ask" },
  };
}
