import {
  type ConditionLanguage,
  type Confinement,
  type Decision,
  decisionSchema,
  envelopeSchema,
  matchesWildcard,
  messageOf,
  type Problem,
  type ProposedCall,
  ReinsError,
  refuseErrors,
} from "@reins/core";
import type { CallServices, Workspace } from "@reins/engine";
import { parseValue } from "@reins/formats";
import type { HostOptions, Verdict } from "../options.ts";
import { lazy } from "./lazy.ts";
import type { Settings } from "./settings.ts";

const authorizeTimeoutMs = 10_000;
const whatRulesRead = "A rule reads `input`, `principal` and `tool`.";

export function checkRules({ config, locate }: Settings, conditions: ConditionLanguage): Problem[] {
  return (config.rules ?? []).flatMap(({ when }, index): Problem[] => {
    const path = ["rules", index, "when"];
    try {
      const condition = when === undefined ? undefined : conditions.compile(when);
      const strangers = (condition?.reads ?? []).flatMap(([name = ""]) =>
        ["input", "principal", "tool"].includes(name) ? [] : [name],
      );
      const hint = whatRulesRead;
      return [
        ...strangers.map((name) => locate({ severity: "error", path, message: `A rule has no "${name}".`, hint })),
        ...(condition?.warnings ?? []).map((message) => locate({ severity: "warning", path, message })),
      ];
    } catch (error) {
      // The language's own example may read a manifest's variables, which a rule does not have.
      const hint = ReinsError.is(error) && error.hint ? `${error.hint} ${whatRulesRead}` : whatRulesRead;
      return [locate({ severity: "error", path, message: messageOf(error), hint })];
    }
  });
}

async function consult(
  authorize: NonNullable<HostOptions["authorize"]>,
  call: ProposedCall,
  decision: Decision,
): Promise<Decision> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new Error(`it gave no answer in ${authorizeTimeoutMs / 1000} s`)),
      authorizeTimeoutMs,
    );
  });
  try {
    const copy = { ...call, input: structuredClone(call.input), decision: structuredClone(decision) };
    const verdict = ((await Promise.race([authorize(copy), silence])) ?? true) as NonNullable<Verdict>;
    const given =
      typeof verdict === "object"
        ? verdict
        : { decision: { true: "allow", false: "deny" }[String(verdict)] ?? verdict };
    const parsed = decisionSchema.safeParse({ rule: "authorize", reason: "The application decided so.", ...given });
    if (!parsed.success) throw new Error("its answer is not a decision");
    return parsed.data;
  } finally {
    clearTimeout(timer);
  }
}

export function createGovernance(
  { config, options, policy }: Settings,
  parts: {
    conditions: ConditionLanguage;
    confinement(): Promise<Confinement>;
    /** With the host files as they are now. A replay of past decisions has none. */
    currentConfinement?(): Promise<Confinement>;
  },
): Pick<Workspace, "authorize"> & Pick<CallServices, "envelopes" | "offers"> {
  const authority = lazy(async () => {
    const { createAuthority, narrow } = await import("@reins/authority");
    const setup = {
      policy,
      rules: config.rules ?? [],
      conditions: parts.conditions,
      confinement: await parts.confinement(),
    };
    const fixed = createAuthority(setup);
    async function decide(call: ProposedCall): Promise<Decision> {
      const decision = fixed.decide(call);
      const writes = call.facts.paths?.some(({ access }) => access === "write");
      if (decision.decision === "deny" || !writes || !parts.currentConfinement) return decision;
      return createAuthority({ ...setup, confinement: await parts.currentConfinement() }).decide(call);
    }
    return { decide, narrow };
  });

  return {
    async authorize(call) {
      try {
        const { decide, narrow } = await authority();
        const decision = await decide(call);
        if (!options.authorize || decision.decision === "deny") return decision;
        return narrow(decision, await consult(options.authorize, call, decision));
      } catch (error) {
        return { decision: "deny", rule: "authorize", reason: `The authorizer failed: ${messageOf(error)}` };
      }
    },
    async envelopes(principal) {
      let host = config.envelope;
      if (typeof options.envelope === "function") {
        const { value, problems } = parseValue(envelopeSchema, await options.envelope(principal));
        refuseErrors(problems.map((problem) => ({ ...problem, path: ["envelope", ...(problem.path ?? [])] })));
        host = value;
      }
      const own = principal.envelope;
      // A principal's envelope only narrows, so where it names no risk the host's stands.
      return own ? [host ?? {}, { maxRisk: "high", ...own }] : [host ?? {}];
    },
    offers({ source, id, name, realm }, envelopes) {
      if (source === "builtin") return policy.runtime.tools.some((tool) => tool === id);
      const listed = (patterns: string[] | undefined, ...spellings: string[]): boolean =>
        patterns?.some((pattern) => spellings.some((text) => matchesWildcard(pattern, text))) ?? true;
      return (
        source !== "action" ||
        envelopes.every(({ actions, realms }) => listed(actions, id, name) && (realms?.includes(realm) ?? true))
      );
    },
  };
}
