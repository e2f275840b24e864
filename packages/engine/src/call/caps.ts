import type { Decision, Envelope } from "@reins/core";
import type { Ledger } from "../journal/ledger.ts";

type Used = Pick<Ledger["actions"], "times" | "blastRadius">;

/** The denial for an Action call that would pass a cap. */
export function capDenial(
  envelopes: Envelope[],
  blastRadius: number,
  used: Used = { times: [], blastRadius: 0 },
  now = Date.now(),
): Decision | undefined {
  for (const { rate, blastRadius: most = Infinity } of envelopes) {
    if (used.blastRadius + blastRadius > most) {
      const reason = `This call would touch ${blastRadius} records, and ${Math.max(0, most - used.blastRadius)} of the run's ${most} are left.`;
      return { decision: "deny", rule: "envelope.blastRadius", reason };
    }
    if (rate && (rate.calls === 0 || (used.times.at(-rate.calls) ?? -Infinity) > now - rate.per)) {
      const reason = `The run may make ${rate.calls} Action calls in ${rate.per / 1000} s, and it has.`;
      return { decision: "deny", rule: "envelope.rate", reason };
    }
  }
  return undefined;
}
