// Collects, from stored runs, the calls that people approved and those that were refused.
import type { Call } from "@reins/authority";
import type { Confinement, Decision } from "@reins/core";
import { pastAnswers, pastCalls, readRecording } from "@reins/engine";
import { pastConfinement } from "../runs/changed-decisions.ts";
import type { Parts } from "../setup/parts.ts";
import { refusedHostsOf } from "./hosts.ts";

/** The decisions that a new rule could change. Any other, such as one by `authorize`, is made after the rules. */
const byPolicy = /^(runtime|safety|rules|grants|envelope\.maxRisk)\b/;

export interface JudgedCall {
  runId: string;
  call: Call;
  confinement: Confinement;
  recorded: Decision;
}

export interface RunHistory {
  approved: JudgedCall[];
  refused: JudgedCall[];
  refusedHosts: { runId: string; host: string }[];
}

export function isByPolicy({ rule }: Decision): boolean {
  return byPolicy.test(rule);
}

/** `own` is the host's confinement today. */
export async function historyOf({ services }: Parts, own: Confinement, runId: string): Promise<RunHistory> {
  const recording = await readRecording(services.store, runId);
  const answers = await pastAnswers(services.store, recording);
  const { principal } = recording.definition;
  const envelopes = await services.calls.envelopes(principal);

  const refusedHosts = refusedHostsOf(recording).map((host) => ({ runId, host }));
  const history: RunHistory = { approved: [], refused: [], refusedHosts };
  for (const { key, tool, input, facts, decision, worktree, labels } of pastCalls(recording)) {
    const judged = {
      runId,
      call: { tool, input, facts, principal, envelopes, worktree: worktree !== undefined, labels },
      confinement: pastConfinement(own, recording, worktree),
      recorded: decision,
    };
    const given = answers.get(key) ?? [];
    const isDeniedByPolicy = decision.decision === "deny" && isByPolicy(decision);
    if (isDeniedByPolicy || given.some(({ approved }) => !approved)) history.refused.push(judged);
    else if (given.some(({ grant }) => grant === undefined)) history.approved.push(judged);
  }
  return history;
}
