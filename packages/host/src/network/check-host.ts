// What `policy check` says of hosts. No name is looked up.
import { decideHost, destinationOf, parseHostPattern } from "@reins/authority";
import { type Decision, isJsonObject, type Json, type Problem, ReinsError } from "@reins/core";
import type { Settings } from "../setup/settings.ts";

/** The decision that a command's connection to `{host}` would get. */
export function checkHost({ config, policy }: Settings, input: Json): Decision {
  const host = isJsonObject(input) && typeof input.host === "string" ? parseHostPattern(input.host) : undefined;
  if (!host || host.hostname.startsWith("*")) {
    throw new ReinsError("INVALID_INPUT", "A check of the network needs one host.", {
      hint: 'Give {"host": "example.com"}, with a `:port` unless that is 443.',
    });
  }
  const rule = "runtime.network_access";
  if (!policy.runtime.network_access) return { decision: "deny", rule, reason: "The network is off for commands." };
  if (!config.network) return { decision: "allow", rule, reason: "The network is on, with no list of hosts." };
  const { host: _, ...decision } = decideHost(config.network.allow, {
    hostname: host.hostname,
    port: host.port ?? 443,
  });
  return decision;
}

/** Warns of each URL that is written out in a command, and that the proxy would refuse. */
export function checkUrlsIn(command: string, allow: string[]): Problem[] {
  const urls = (command.match(/https?:\/\/[^\s'"`;|&()<>$]+/gi) ?? []).flatMap((text) => URL.parse(text) ?? []);
  const refused = urls
    .map((url) => decideHost(allow, destinationOf(url)))
    .filter(({ decision }) => decision === "deny");
  return [...new Set(refused.map(({ reason }) => reason))].map((message) => ({ severity: "warning", message }));
}
