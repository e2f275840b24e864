// What the methods of one host, or of one tenant's view of it, share.

import type { AgentPrincipal, PrincipalInput, Problem, Store, StoredRun } from "@reins/core";
import type { Attempt } from "@reins/engine";
import type { Host } from "../api/host.ts";
import type { AttemptOptions, ResumeOptions, Run } from "../api/run.ts";
import { askWithGrants } from "../grants/ask.ts";
import { parsePrincipal } from "../principal.ts";
import { type RunFinder, runFinder } from "../runs/find.ts";
import type { LiveAttempts } from "../runs/live-attempts.ts";
import { resumeAttempt } from "../runs/resume.ts";
import { tenantCheckedStore } from "../runs/tenant-checked-store.ts";
import type { Parts } from "../setup/parts.ts";

export interface HostView extends RunFinder {
  parts: Parts;
  live: LiveAttempts;
  /** Absent for the host itself. `find` and `lookUp` give only this tenant's runs. */
  tenant: string | undefined;
  /** The store for whatever reads this run piece by piece. */
  storeForStreaming(run: StoredRun): Store;
  principalOf(given?: PrincipalInput): AgentPrincipal;
  /** The host whose methods these are, for those that call another. */
  host(): Host;
  withCancel(handle: Omit<Run, "cancel">): Run;
  track(attempt: Attempt, warnings?: Problem[]): Run;
  /** The caller's `ask`, whose answers may be grants. */
  withGrants(ask: AttemptOptions["ask"]): AttemptOptions["ask"];
  resume(run: StoredRun, options?: ResumeOptions): Promise<Run>;
}

export function createView(parts: Parts, live: LiveAttempts, tenant: string | undefined, host: () => Host): HostView {
  const { store } = parts.services;

  function withCancel(handle: Omit<Run, "cancel">): Run {
    return { ...handle, cancel: () => host().cancel(handle.id) };
  }

  function track(attempt: Attempt, warnings?: Problem[]): Run {
    return withCancel(live.track(attempt, warnings));
  }

  function withGrants(ask: AttemptOptions["ask"]): AttemptOptions["ask"] {
    return askWithGrants(parts, host().approve, ask);
  }

  async function resume(run: StoredRun, options: ResumeOptions = {}): Promise<Run> {
    const attempt = await resumeAttempt(parts, run, { ...options, ask: withGrants(options.ask) });
    return track(attempt, attempt.warnings);
  }

  return {
    ...runFinder(store, tenant === undefined ? undefined : { tenant }),
    parts,
    live,
    tenant,
    storeForStreaming: (run) => (tenant === undefined ? store : tenantCheckedStore(store, run)),
    principalOf: (given = { id: "local" }) => parsePrincipal(given, tenant),
    host,
    withCancel,
    track,
    withGrants,
    resume,
  };
}
