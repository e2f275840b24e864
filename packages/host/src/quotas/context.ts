// What all work on quotas needs: the store, the counters, and the quotas that apply to a principal.

import { type AgentPrincipal, type Clock, messageOf, type Quota, quotaSchema, ReinsError } from "@reins/core";
import { withTimeLimit } from "@reins/core/internal";
import { z } from "zod";
import type { Settings } from "../setup/settings.ts";
import type { ValueStore } from "../setup/values.ts";
import type { Subject } from "./counter.ts";
import { type Counters, createCounters } from "./counter-store.ts";

/** The quotas that share one counter. */
export interface Applied {
  subject: Subject;
  quotas: Quota[];
}

export interface QuotaContext {
  store: ValueStore;
  clock: Clock;
  counters: Counters;
  /** Absent if the quotas are a function. */
  fixed?: Quota[];
  /** Narrowest first. Every run takes counters in this order, so no two wait for each other. */
  appliedTo(principal: AgentPrincipal): Promise<Applied[]>;
}

const answerWithinMs = 10_000;

function subjectOf(per: Quota["per"], { tenant, id, actsFor }: AgentPrincipal): Subject {
  if (per === "host") return { per };
  return per === "tenant" ? { per, tenant } : { per, tenant, principal: { id, actsFor } };
}

async function ask(quotasOf: (principal: AgentPrincipal) => unknown, principal: AgentPrincipal): Promise<Quota[]> {
  try {
    const whenLate = `It gave no answer in ${answerWithinMs / 1000} s.`;
    const answer = await withTimeLimit(quotasOf(structuredClone(principal)), answerWithinMs, whenLate);
    const parsed = z.array(quotaSchema).safeParse(answer);
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error).replace(/^✖ /gm, "").replace(/\s+/g, " "));
    return parsed.data;
  } catch (error) {
    throw new ReinsError("QUOTA_UNKNOWN", `The host's \`quotas\` function failed. ${messageOf(error)}`, {
      hint: "It must give a list of quotas, which may be empty. Mend it, and resume the run.",
      cause: error,
    });
  }
}

export function createQuotaContext({ config, options }: Settings, store: ValueStore, clock: Clock): QuotaContext {
  const quotasOf = typeof options.quotas === "function" ? options.quotas : undefined;
  const configured = config.quotas ?? [];
  return {
    store,
    clock,
    counters: createCounters(store, clock),
    fixed: quotasOf ? undefined : configured,
    async appliedTo(principal) {
      const all = quotasOf ? await ask(quotasOf, principal) : configured;
      return (["principal", "tenant", "host"] as const)
        .map((per) => ({ subject: subjectOf(per, principal), quotas: all.filter((quota) => quota.per === per) }))
        .filter(({ quotas }) => quotas.length > 0);
    },
  };
}
