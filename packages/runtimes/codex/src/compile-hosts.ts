// States `network.allow` as the domains of Codex's own proxy.

import { isJsonObject, type Json } from "@reins/core";
import { portlessHosts } from "@reins/core/internal";
import { type Edit, type Field, field, type Merged } from "@reins/harness-kit/compile";

const feature = ["features", "network_proxy"];

/** Without the feature, Codex ignores the domains and opens the whole network. `own` holds the user's settings. */
export function hostEdits(profile: string[], hosts: string[], own: Merged): Edit[] {
  return [
    { path: isJsonObject(own.at(...feature)) ? [...feature, "enabled"] : feature, value: true },
    ...hosts
      .filter((host) => !isDenied(profile, host, own))
      .map((host) => ({ path: [...profile, "network", "domains", host], value: "allow" })),
  ];
}

export function hostsField(profile: string[], allowedHosts: string[], merged: Merged, obstacle: string | false): Field {
  const { at } = merged;
  const { hosts, leftOut } = portlessHosts(allowedHosts);
  const note = "Commands reach these hosts through Codex's network_proxy, which is experimental. Search is off.";
  const allowsOthers = (domains: Json | undefined): boolean =>
    isJsonObject(domains) &&
    Object.entries(domains).some(([host, access]) => access === "allow" && !hosts.includes(host));
  const ofFeature = at(...feature);
  const hasOwn = [at(...profile, "network", "domains"), isJsonObject(ofFeature) && ofFeature.domains].some(
    allowsOthers,
  );
  const denied = hosts.filter((host) => isDenied(profile, host, merged));
  const problem = obstacle || (hasOwn && "Your own domains stay, and allow more.");
  return field(
    "network.allow",
    problem ? "not expressible" : "stricter",
    problem || note,
    leftOut,
    denied.length > 0 && `Your own domains still deny ${denied.join(", ")}.`,
  );
}

/** A host has one entry, so allowing it would erase the user's denial. */
function isDenied(profile: string[], host: string, { at }: Merged): boolean {
  return at(...profile, "network", "domains", host) === "deny";
}
