// Decides a connection from `network.allow`. Whoever connects looks the name up, so that deciding needs no I/O.
import { isIP } from "node:net";
import type { HostDecision } from "@reins/core";
import { isPublicAddress } from "./address.ts";
import { canonicalHost, type Destination, formatHost, isLoopback, matchesHost } from "./host-names.ts";

/**
 * Without `address`, this judges the name alone, which must pass before it is looked up. With it, this also judges an
 * address that the name resolved to.
 */
export function decideHost(allowed: string[], destination: Destination, address?: string): HostDecision {
  const host = formatHost(destination);
  const index = allowed.findIndex((pattern) => matchesHost(pattern, destination));
  if (index < 0) {
    const reason = `${host} is not an allowed host. The operator can add "${host}" to network.allow.`;
    return { host, decision: "deny", rule: "network.allow", reason };
  }

  const hostname = canonicalHost(destination.hostname) ?? "";
  const reached = isIP(hostname) ? hostname : address;
  if (reached !== undefined && !mayReach(allowed, { ...destination, hostname }, reached)) {
    const entry = formatHost({ ...destination, hostname: reached });
    const reason = `${host} leads to a private address. The operator can add "${entry}" to network.allow.`;
    return { host, decision: "deny", rule: "network.private", reason };
  }
  return { host, decision: "allow", rule: `network.allow[${index}]`, reason: `${host} is an allowed host.` };
}

/** Whoever owns a name chooses its addresses, so a private address must be listed itself. No wildcard stands for one. */
function mayReach(allowed: string[], { hostname, port }: Destination, address: string): boolean {
  const isListed = (host: string): boolean =>
    allowed.some((pattern) => !pattern.startsWith("*") && matchesHost(pattern, { hostname: host, port }));
  if (hostname === "localhost") return isLoopback(address) && (isListed(hostname) || isListed(address));
  return isPublicAddress(address) || isListed(address);
}
