// Lists the hosts that runs were refused, and that `network.allow` still does not cover.
import { decideHost, destinationOf, parseHostPattern } from "@reins/authority";
import type { Recording } from "@reins/engine";
import type { PolicySuggestion } from "../api/diagnostics.ts";

/** A host, once for each call that it was refused to. */
export function refusedHostsOf({ entries }: Recording): string[] {
  return entries.flatMap(({ body }) => {
    if (body.type === "network.decided") return body.rule === "network.allow" ? [body.host] : [];
    if (body.type !== "authority.decided" || body.rule !== "network.allow") return [];
    const url = URL.parse(body.facts?.network ?? "");
    return url ? [decideHost([], destinationOf(url)).host] : [];
  });
}

export function hostsToConsider(refused: string[], allow: string[]): NonNullable<PolicySuggestion["refusedHosts"]> {
  const counted = [...Map.groupBy(refused, (host) => host)].map(([host, calls]) => ({ host, calls: calls.length }));
  const stillRefused = counted.filter(({ host }) => {
    const { hostname, port = 443 } = parseHostPattern(host) ?? {};
    return hostname !== undefined && decideHost(allow, { hostname, port }).rule === "network.allow";
  });
  return stillRefused.sort((a, b) => b.calls - a.calls);
}
