// One request's caller, and the only ways in which a route reaches a run.
import { type Approval, matchesWildcard, type PrincipalInput, type ReinsError } from "@reins/core";
import type { Host, OwnedRuns, Run, RunSummary } from "@reins/host";
import type { LiveReplies } from "../chat/live-replies.ts";
import type { AutoResumer } from "../http/auto-resumer.ts";
import { CallerError, errorForCaller } from "./errors.ts";
import type { Agent, Settings } from "./settings.ts";
import type { HandlerCaller, HandlerPermission } from "./types.ts";
import type { Viewer } from "./views.ts";

/** What all the requests to one handler share. */
export interface Shared {
  rootHost: Host;
  settings: Settings;
  /** It belongs to the root host, so it is only ever given the id of a run that has been found. */
  resumer: AutoResumer;
  liveReplies: LiveReplies;
  closed: AbortSignal;
  takeStream(identity: string): () => void;
  report(error: unknown): void;
  /** Tells the application why the attempt failed, if it does. The caller is told only that it did. */
  reportFailure(run: Run): void;
}

export interface Visit extends Omit<Shared, "rootHost" | "takeStream"> {
  caller: HandlerCaller;
  /** The same for all principals that own the same runs. */
  identity: string;
  /** It has other people's runs too. Give it only an id that `visible` or `owned` has found. */
  host: Host;
  owned: OwnedRuns;
  /** The caller's own runs or, with that scope, their tenant's. */
  visible: OwnedRuns;
  viewer: Viewer;
  agent(name: string): Agent;
  /** Throws unless the application allows the caller this. */
  require(permission: HandlerPermission): void;
  canApprove(approval: Approval): Promise<boolean>;
  /** Counts against `limits.openStreams` until the function that it gives is called. */
  takeStream(): () => void;
  errorOf(thrown: unknown): ReinsError;
}

export function identityOf({ tenant, id, actsFor }: PrincipalInput): string {
  return JSON.stringify([tenant, id, actsFor]);
}

export async function beginVisit({ rootHost, ...shared }: Shared, caller: HandlerCaller): Promise<Visit> {
  const { settings, report } = shared;
  const { principal, scope, allow = [], reveal = [] } = caller;
  const identity = identityOf(principal);
  const host = principal.tenant === undefined ? rootHost : rootHost.forTenant(principal.tenant);
  const owned = host.ownedBy(principal);
  const ofTenant: OwnedRuns = {
    runs: (filter) => host.runs(filter),
    find: async (reference): Promise<RunSummary> => (await host.ownerOf(reference)).run,
  };

  const isHidden = (name: string): boolean => settings.hideActions.some((pattern) => matchesWildcard(pattern, name));
  const actions = (await host.actions()).map(({ id, name }) => [id, name]);
  const shownTools = new Set(actions.filter((names) => !names.some(isHidden)).flat());

  return {
    ...shared,
    caller,
    identity,
    host,
    owned,
    visible: scope === "tenant" ? ofTenant : owned,
    viewer: {
      id: principal.id,
      sees: (detail) => reveal.includes(detail),
      seesCallsOf: (tool) => shownTools.has(tool) || reveal.includes("tools"),
    },
    agent(name) {
      const agent = settings.agents.get(name);
      if (agent) return agent;
      throw new CallerError("NOT_FOUND", `No agent named ${JSON.stringify(name.slice(0, 100))} is offered.`);
    },
    require(permission) {
      if (allow.includes(permission)) return;
      throw new CallerError("FORBIDDEN", `"${permission}" is the operator's, and you have not been allowed it.`);
    },
    async canApprove(approval) {
      const { run, principal, metadata } = await host.ownerOf(approval.runId);
      try {
        return (await settings.canApprove({ caller, approval, run: { ...run, principal, metadata } })) === true;
      } catch (error) {
        report(error);
        return false;
      }
    },
    takeStream: () => shared.takeStream(identity),
    errorOf: (thrown) => errorForCaller(thrown, report, reveal.includes("errors")),
  };
}
