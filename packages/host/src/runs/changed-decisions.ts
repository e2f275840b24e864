import type { Policy } from "@reins/core";
import { pastCalls, pastPlace, type Recording } from "@reins/engine";
import type { ChangedDecision } from "../api/replay.ts";
import { confinementOf } from "../setup/confinement.ts";
import { createGovernance } from "../setup/governance.ts";
import type { Parts } from "../setup/parts.ts";

const strictness = { allow: 0, ask: 1, deny: 2 };
/** The rules that are evaluated again here. Any other, such as a cap or `authorize`, applies under every policy. */
const policyRule = /^(runtime|safety|rules)\b/;

/** Decides a run's recorded calls again under another policy, and lists those whose decision would differ. */
export async function changedDecisions(parts: Parts, recording: Recording, policy: Policy): Promise<ChangedDecision[]> {
  const { services, storage } = parts;
  // A replay must not call the application, so its `authorize` callback is left out.
  const options = { ...parts.settings.options, authorize: undefined };
  const settings = { ...parts.settings, policy, options };
  const { authorize } = createGovernance(settings, {
    conditions: services.conditions,
    confinement: async () => ({ ...(await confinementOf(settings, storage.paths)), ...pastPlace(recording) }),
  });
  const { runId, definition } = recording;
  const { principal } = definition;
  const envelopes = await services.calls.envelopes(principal);

  const changed: ChangedDecision[] = [];
  for (const { path, stepId, tool, input, facts, decision: recorded } of pastCalls(recording)) {
    const replayed = await authorize({ runId, tool, input, facts, principal, envelopes });
    if (replayed.decision === recorded.decision) continue;
    const isLooser = strictness[replayed.decision] < strictness[recorded.decision];
    if (isLooser && !policyRule.test(recorded.rule)) continue;

    const call = `${tool.id} ${JSON.stringify(input).slice(0, 200)}`;
    const message = `${path}: ${call}: ${recorded.decision} (${recorded.rule}) would be ${replayed.decision} (${replayed.rule}).`;
    changed.push({ path, stepId, tool: tool.id, input, recorded, replayed, message });
  }
  return changed;
}
