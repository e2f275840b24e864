// Suggests `allow` rules for what people approved. Each is tried on the recorded calls before it is given.
import { createAuthority, flowRule, grantableScope } from "@reins/authority";
import { type Decision, type GrantScope, messageOf, type Problem, type Rule } from "@reins/core";
import type { PolicySuggestion } from "../api/diagnostics.ts";
import { confinementOf } from "../setup/confinement.ts";
import type { Parts } from "../setup/parts.ts";
import { isUnconfined } from "../setup/sandbox.ts";
import { candidateFor } from "./candidates.ts";
import { historyOf, isByPolicy, type JudgedCall, type RunHistory } from "./history.ts";
import { hostsToConsider } from "./hosts.ts";

/** Decides a past call as the configuration would today, with one more rule if that is given. */
type Judge = (past: JudgedCall, added?: Rule) => Decision;

/** Approvals are taken from the runs `named`, or else from all. Refusals are always taken from all. */
export async function suggestPolicy(
  parts: Parts,
  tenant: string | undefined,
  named: string[],
): Promise<PolicySuggestion> {
  const { settings, services } = parts;
  const { approved, refused, refusedHosts, runsChecked, warnings } = await readRuns(parts, tenant);
  const { policy, config } = settings;
  const judge: Judge = ({ call, confinement }, added) => {
    const rules = [...(config.rules ?? []), ...(added ? [added] : [])];
    const setup = { policy, confinement, rules, conditions: services.conditions, isUnconfined: isUnconfined(settings) };
    return createAuthority(setup).decide(call);
  };

  // A rule can change only what asks today: it lifts no denial.
  const asksToday = (past: JudgedCall): boolean => judge(past).decision === "ask";
  const atRisk = refused.filter(asksToday);
  const wanted = approved.filter((past) => (named.length === 0 || named.includes(past.runId)) && asksToday(past));

  const spared = new Map<string, { rule: Rule; count: number }>();
  const leftOut: PolicySuggestion["leftOut"] = [];
  for (const past of wanted) {
    const rule = ruleFor(past, atRisk, judge);
    if (typeof rule === "string") {
      leftOut.push({ runId: past.runId, tool: past.call.tool.id, input: past.call.input, reason: rule });
      continue;
    }
    const key = JSON.stringify(rule);
    spared.set(key, { rule, count: (spared.get(key)?.count ?? 0) + 1 });
  }

  const mostAskedFirst = [...spared.values()].sort((a, b) => b.count - a.count);
  const rules = mostAskedFirst.map(({ rule, count }) => ({
    ...rule,
    reason: `Such a call was approved ${count === 1 ? "once" : `${count} times`}.`,
  }));
  const suggestion = { rules, leftOut, runsChecked, warnings };
  if (!config.network) return suggestion;
  const hosts = refusedHosts.filter(({ runId }) => named.length === 0 || named.includes(runId)).map(({ host }) => host);
  return { ...suggestion, refusedHosts: hostsToConsider(hosts, config.network.allow) };
}

/** The rule that spares an approved call its ask, or the reason why there is none. */
function ruleFor(past: JudgedCall, refused: JudgedCall[], judge: Judge): Rule | string {
  if (past.recorded.rule === flowRule) {
    return "It held both labels. Only a rule whose `when` reads `labels` lifts that ask, and none is suggested.";
  }
  const scope = scopeOf(past);
  if (!scope) return "It cannot be undone, so it is left to a person each time.";
  if (!isByPolicy(past.recorded)) return `No rule lifts the ask of ${past.recorded.rule}.`;

  // Either file tool can do what the other was refused.
  const hasRefusedWrite = refused.some((other) => scopeOf(other)?.type === "files");
  const rule = candidateFor(past.call, scope, hasRefusedWrite);
  if (!rule) return "A condition cannot quote its arguments exactly.";

  let decision: Decision;
  try {
    decision = judge(past, rule);
  } catch (error) {
    return `Its rule's condition would not work: ${messageOf(error)}`;
  }
  if (decision.decision !== "allow") return `No rule lifts the ask of ${decision.rule}.`;

  const letThrough = refused.find(
    (other) => other.call.tool.id === rule.tool && judge(other, rule).decision === "allow",
  );
  return letThrough ? `Its rule would let through a call that was refused in run ${letThrough.runId}.` : rule;
}

function scopeOf({ call, confinement, recorded }: JudgedCall): GrantScope | undefined {
  return grantableScope(call, { ...recorded, decision: "ask" }, confinement.workspace);
}

async function readRuns(
  parts: Parts,
  tenant: string | undefined,
): Promise<RunHistory & { runsChecked: number; warnings: Problem[] }> {
  const own = await confinementOf(parts.settings, parts.storage.paths);
  const histories: RunHistory[] = [];
  const warnings: Problem[] = [];
  const newestFirst = await parts.services.store.list({ tenant });
  for (const { id } of newestFirst.toReversed()) {
    try {
      histories.push(await historyOf(parts, own, id));
    } catch (error) {
      const message = `Run ${id} cannot be read, so the rules are not checked against it: ${messageOf(error)}`;
      warnings.push({ severity: "warning", message });
    }
  }
  return {
    approved: histories.flatMap(({ approved }) => approved),
    refused: histories.flatMap(({ refused }) => refused),
    refusedHosts: histories.flatMap(({ refusedHosts }) => refusedHosts),
    runsChecked: histories.length,
    warnings,
  };
}
