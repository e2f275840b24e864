// The host's methods that read runs, and change nothing.
import { readHistory } from "@reins/engine";
import type { Host } from "../api/host.ts";
import { conversationOf, outlineOf, withOrigins } from "../conversation/thread.ts";
import { graphOf } from "../definitions/plan.ts";
import { refuseUnknownOptions } from "../method-options.ts";
import { followEvents } from "../runs/follow.ts";
import { ownedRuns, ownerOf } from "../runs/owners.ts";
import { traceOf } from "../runs/trace.ts";
import { artifactOf, detailOf, summaryOf } from "../runs/views.ts";
import type { HostView } from "./view.ts";

type Methods = Pick<
  Host,
  | "get"
  | "runs"
  | "events"
  | "conversation"
  | "comparison"
  | "graph"
  | "trace"
  | "artifacts"
  | "artifact"
  | "ownerOf"
  | "ownedBy"
  | "replay"
>;

export function readMethods(view: HostView): Methods {
  const { parts, live, tenant, host, find, lookUp, principalOf, storeForStreaming } = view;
  const { services } = parts;
  const { store } = services;

  return {
    get: async (runId) => detailOf(store, await find(runId), services.clock.now()),

    async runs(filter?: Parameters<Host["runs"]>[0]) {
      refuseUnknownOptions("runs", filter, ["status", "limit", "origins"]);
      const runs = await store.list({ status: filter?.status, limit: filter?.limit, tenant });
      if (!filter?.origins) return runs.map(summaryOf);
      return withOrigins(store, runs);
    },

    async *events(runId, options = {}) {
      refuseUnknownOptions("events", options, ["after", "follow", "deltas", "signal"]);
      const run = await find(runId);
      yield* followEvents(storeForStreaming(run), run.id, options, () => live.latestOf(run.id));
    },

    async conversation(runId, options) {
      const run = await find(runId);
      if (options?.outline) return outlineOf(store, storeForStreaming(run), run);
      return conversationOf(storeForStreaming(run), run);
    },

    async comparison(runId) {
      const { comparisonOf } = await import("../compare/view.ts");
      return comparisonOf(parts, { lookUp, changes: host().changes }, await find(runId));
    },

    async graph(runId) {
      const { id } = await find(runId);
      return graphOf(parts, id);
    },

    async trace(runId) {
      const { id } = await find(runId);
      return traceOf(id, host().events(id));
    },

    async artifacts(runId) {
      const { id } = await find(runId);
      const { ledger } = await readHistory(store, id);
      return ledger.artifacts;
    },

    async artifact(runId, reference) {
      const { id } = await find(runId);
      return artifactOf(store, id, reference);
    },

    ownerOf: async (runId) => ownerOf(store, await find(runId)),

    ownedBy: (principal) => ownedRuns(store, principalOf(principal)),

    async replay(source, options = {}) {
      const { replay } = await import("../runs/replay.ts");
      return replay(parts, view, source, options);
    },
  };
}
