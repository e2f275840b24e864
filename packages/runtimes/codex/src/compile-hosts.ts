// States `network.allow` as the domains of Codex's own proxy.
import { isJsonObject, type Json } from "@reins/core";
import { type Edit, type Field, field, inTheWay, type Merged, portlessHosts } from "@reins/harness-kit/compile";

const feature = ["features", "network_proxy"];

/** Without the feature, Codex ignores the domains and opens the whole network. `own` holds the user's settings. */
export function hostEdits(profile: string[], hosts: string[], own: Merged): Edit[] {
  return [
    { path: isJsonObject(own.at(...feature)) ? [...feature, "enabled"] : feature, value: true },
    ...hosts.map((host) => ({ path: [...profile, "network", "domains", host], value: "allow" })),
  ];
}

export function hostsField(profile: string[], allowedHosts: string[], { at }: Merged, obstacle: string | false): Field {
  const { hosts, leftOut } = portlessHosts(allowedHosts);
  const note = "Commands reach these hosts through Codex's network_proxy, which is experimental. Search is off.";
  const allowsOthers = (domains: Json | undefined): boolean =>
    isJsonObject(domains) &&
    Object.entries(domains).some(([host, access]) => access === "allow" && !hosts.includes(host));
  const ofFeature = at(...feature);
  const hasOwn = [at(...profile, "network", "domains"), isJsonObject(ofFeature) && ofFeature.domains].some(
    allowsOthers,
  );
  return inTheWay(
    field("network.allow", "stricter", note, leftOut),
    obstacle || (hasOwn && "Your own domains stay, and allow more."),
  );
}
