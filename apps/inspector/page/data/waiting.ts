// What a run waits for, in a few words.
import type { Approval, Suspension, Wait } from "@reins/core";
import type { RunSummary } from "@reins/host";
import { fromNow, oneLine } from "./format.ts";

export interface Awaited {
  what: string;
  /** What happens at `until`, such as "expires". */
  verb: string;
  until?: string;
}

const reasons: Record<Suspension["reason"], string> = {
  approval: "Approval",
  input: "Question",
  "in-doubt": "Write in doubt",
  budget: "Out of budget",
  "rate-limit": "Rate limit",
  interrupted: "Interrupted",
  client: "Its client",
  timer: "Timer",
  signal: "Signal",
  quota: "Quota",
};

const verbs: Record<string, string> = { approval: "expires", input: "expires", signal: "times out", quota: "resets" };

export function awaitedOfWait({ signal, until }: Wait): Awaited {
  if (signal === undefined) return { what: "Timer", verb: "ends", until };
  return { what: `Signal ${oneLine(signal)}`, verb: "times out", until };
}

/** What needs a person comes first. */
export function awaitedBy({ status, suspension, waits = [] }: RunSummary, approvals: Approval[]): Awaited[] {
  if (status !== "running" && status !== "suspended") return [];
  const awaited = [
    ...approvals.map(({ kind, expiresAt }) => ({
      what: reasons[kind === "input" ? kind : "approval"],
      verb: "expires",
      until: expiresAt,
    })),
    ...waits.map(awaitedOfWait),
  ];
  if (!suspension) return awaited;

  const { reason, until } = suspension;
  const isListed = ["approval", "input", "timer", "signal"].includes(reason) && awaited.length > 0;
  const verb = verbs[reason] ?? "ends";
  return isListed ? awaited : [{ what: reasons[reason] ?? reason, verb, until }, ...awaited];
}

/** Such as "expires in 2 d". A time that has passed is "due", since nothing happens until the run is resumed. */
export function deadlineOf({ verb, until }: Pick<Awaited, "verb" | "until">): string | undefined {
  if (until === undefined) return undefined;
  return Date.parse(until) > Date.now() ? `${verb} ${fromNow(until)}` : "due";
}
