import type { Constraints, Decision } from "@reins/core";

const strictness = { allow: 0, ask: 1, deny: 2 };

/** The stricter verdict, or the first if they agree, under the constraints of both. */
export function narrow(decision: Decision, other: Decision): Decision {
  if (!Object.hasOwn(strictness, other.decision)) {
    return { decision: "deny", rule: other.rule, reason: "An authorizer answered neither allow, ask nor deny." };
  }
  const stricter = strictness[other.decision] > strictness[decision.decision] ? other : decision;
  const verdict = { decision: stricter.decision, rule: stricter.rule, reason: stricter.reason };
  const constraints = intersect(decision.constraints, other.constraints);
  return verdict.decision === "deny" || Object.keys(constraints).length === 0 ? verdict : { ...verdict, constraints };
}

function intersect(a: Constraints = {}, b: Constraints = {}): Constraints {
  const both: Constraints = {};
  for (const limit of ["timeoutMs", "maxOutputBytes"] as const) {
    const least = Math.min(a[limit] ?? Infinity, b[limit] ?? Infinity);
    if (least < Infinity) both[limit] = least;
  }
  if (a.sandbox?.readOnly || b.sandbox?.readOnly) both.sandbox = { readOnly: true };
  if (a.sandbox?.network === false || b.sandbox?.network === false) both.sandbox = { ...both.sandbox, network: false };
  return both;
}
