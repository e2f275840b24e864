import { type Quota, ReinsError } from "@reins/core";
import type { Exhausted, Subject } from "./counter.ts";

type SpendLimit = Exhausted["limit"];

function nameOf({ per, tenant, principal }: Subject): string {
  if (per === "host") return "the host";
  if (principal) return `the principal ${JSON.stringify(principal.id)}`;
  return tenant === undefined ? "the runs with no tenant" : `the tenant ${JSON.stringify(tenant)}`;
}

function amount(limit: SpendLimit, value: number): string {
  return limit === "maxCostUsd" ? `$${value.toFixed(4)}` : `${value} tokens`;
}

/** What all tenants have used is not one tenant's to know. */
export function exhaustedMessage(subject: Subject, { quota, limit, used, endsAt }: Exhausted): string {
  const spent = subject.per === "host" ? "" : `, and this period has used ${amount(limit, used)}`;
  const until = new Date(endsAt).toISOString();
  return `The quota of ${nameOf(subject)} is used up until ${until}: ${limit} is ${quota[limit]}${spent}.`;
}

export function noPlaceMessage(subject: Subject, limit: number, isFull: boolean): string {
  const why = isFull ? "every place is taken" : "other runs are ahead in line";
  return `The quota of ${nameOf(subject)} has no place for this run: concurrentRuns is ${limit}, and ${why}.`;
}

export function tooSmallError(subject: Subject, quota: Quota, limit: SpendLimit, least: number): ReinsError {
  const call = `The input of one model call comes to about ${amount(limit, least)}`;
  const message = `${call}, more than the whole quota of ${nameOf(subject)}: ${limit} is ${quota[limit]}.`;
  return new ReinsError("QUOTA_TOO_SMALL", message, {
    hint: "Waiting would not help. Raise it under `quotas` in the host configuration and resume, or send less.",
  });
}

export function unpricedError(model: string): ReinsError {
  return new ReinsError("MODEL_UNPRICED", `${model} has no price, so a quota's maxCostUsd cannot count it.`, {
    hint: "Give it a `price` under `models` in the host configuration, or limit maxTotalTokens instead. On a harness, name the model in full.",
  });
}
