// Decides tool calls from the policy, the rules, the envelopes, the application's `authorize` callback and the grants.

import {
  type ConditionLanguage,
  type Confinement,
  type Decision,
  decisionSchema,
  envelopeSchema,
  messageOf,
  type ProposedCall,
} from "@reins/core";
import { withTimeLimit } from "@reins/core/internal";
import type { CallServices, Workspace } from "@reins/engine";
import { isNamed } from "@reins/engine";
import type { HostOptions, Verdict } from "../options.ts";
import { parseInput } from "../parse-input.ts";
import { lazy } from "./lazy.ts";
import { isUnconfined } from "./sandbox.ts";
import type { Settings } from "./settings.ts";

const authorizeTimeoutMs = 10_000;
const booleanVerdicts = new Map([
  ["true", "allow"],
  ["false", "deny"],
]);

/** Calls the application's `authorize`. Throws if that fails, is too slow or gives something other than a verdict. */
async function askApplication(
  authorize: NonNullable<HostOptions["authorize"]>,
  call: ProposedCall,
  decision: Decision,
): Promise<Decision> {
  // The callback gets copies, so that it cannot change the arguments or the host's decision.
  const copy = { ...call, input: structuredClone(call.input), decision: structuredClone(decision) };
  const whenLate = `it gave no answer in ${authorizeTimeoutMs / 1000} s`;
  return decisionOf((await withTimeLimit(authorize(copy), authorizeTimeoutMs, whenLate)) as Verdict);
}

function decisionOf(answer: Verdict): Decision {
  const verdict = answer ?? true;
  const given = typeof verdict === "object" ? verdict : { decision: booleanVerdicts.get(String(verdict)) ?? verdict };
  const parsed = decisionSchema.safeParse({ rule: "authorize", reason: "The application decided so.", ...given });
  if (!parsed.success) throw new Error("its answer is not a decision");
  return parsed.data;
}

export function createGovernance(
  settings: Settings,
  parts: {
    conditions: ConditionLanguage;
    confinement(): Promise<Confinement>;
    /** The confinement with the host files as they are now. Absent when past decisions are replayed. */
    currentConfinement?(): Promise<Confinement>;
    /** For judging past calls, which must not depend on what is granted today. */
    ignoresGrants?: boolean;
  },
): Pick<Workspace, "authorize"> & Pick<CallServices, "envelopes" | "offers" | "grantable"> {
  const { config, options, policy } = settings;
  const authority = lazy(async () => {
    const { createAuthority, inputsToJudge, narrow } = await import("@reins/authority");
    const setup = {
      policy,
      rules: config.rules ?? [],
      conditions: parts.conditions,
      confinement: await parts.confinement(),
      isUnconfined: isUnconfined(settings),
    };
    const withNamedHostFiles = createAuthority(setup);

    async function decide(call: ProposedCall): Promise<Decision> {
      const decision = withNamedHostFiles.decide(call);
      const writes = call.facts.paths?.some(({ access }) => access === "write");
      if (decision.decision === "deny" || !writes || !parts.currentConfinement) return decision;

      // Listing the current host files takes a scan of the workspace, so it is done only for a write.
      const confinement = await parts.currentConfinement();
      return createAuthority({ ...setup, confinement }).decide(call);
    }
    return { decide, inputsToJudge, narrow };
  });

  return {
    async authorize(call) {
      try {
        const { decide, inputsToJudge, narrow } = await authority();
        const byHost = await decide(call);
        let decision = byHost;
        for (const input of inputsToJudge(call)) {
          if (!options.authorize || decision.decision === "deny") break;
          decision = narrow(decision, await askApplication(options.authorize, { ...call, input }, byHost));
        }
        if (decision.decision !== "ask" || parts.ignoresGrants) return decision;

        const { applyGrants } = await import("../grants/decide.ts");
        const { workspace } = await parts.confinement();
        return applyGrants(settings, call, decision, workspace);
      } catch (error) {
        return { decision: "deny", rule: "authorize", reason: `The authorizer failed: ${messageOf(error)}` };
      }
    },

    async grantable(call, decision, workspace) {
      const { describeScope, grantableScope } = await import("@reins/authority");
      const scope = grantableScope(call, decision, workspace);
      return scope && { scope, description: describeScope(scope) };
    },

    async envelopes(principal) {
      let hostEnvelope = config.envelope;
      if (typeof options.envelope === "function") {
        hostEnvelope = parseInput(envelopeSchema, await options.envelope(principal), "envelope");
      }
      if (!principal.envelope) return [hostEnvelope ?? {}];
      // A principal's envelope only narrows the host's. If it sets no `maxRisk`, the host's limit holds.
      return [hostEnvelope ?? {}, { maxRisk: "high", ...principal.envelope }];
    },

    offers({ source, id, name, realm }, envelopes) {
      if (source === "builtin") return policy.runtime.tools.some((tool) => tool === id);
      if (source !== "action") return true;

      return envelopes.every(({ actions, realms }) => {
        if (actions && !actions.some((pattern) => isNamed(pattern, { id, name }))) return false;
        return !realms || realms.includes(realm);
      });
    },
  };
}
