// States `network.allow` as the hosts of Cursor's sandbox.

import type { CompiledPolicy, Policy } from "@reins/core";
import { portlessHosts } from "@reins/core/internal";
import { type Edit, field, json, mergeSettings, type Read } from "@reins/harness-kit/compile";

const file = ".cursor/sandbox.json";
/** `reins.lock` is the record of `cli.json`. */
const recordFile = ".cursor/reins-sandbox.lock";

const denyByDefault: Edit = { path: ["networkPolicy", "default"], value: "deny" };

/** With no list, this only takes back what an earlier one put there. */
export async function compileHosts(
  allowedHosts: string[] | undefined,
  runtime: Policy["runtime"],
  read: Read,
): Promise<CompiledPolicy> {
  if (!allowedHosts) {
    if ((await read(recordFile)) === undefined) return { files: {}, fields: [] };
    // Turning the network off must not lift the denial that the list had.
    const { files } = await mergeSettings(file, json, runtime.network_access ? [] : [denyByDefault], read, recordFile);
    return { files, fields: [] };
  }

  const hasShell = runtime.tools.includes("shell");
  const own = await mergeSettings(file, json, [], read, recordFile);
  const ownList = own.at("networkPolicy", "allow");
  const ownHosts = Array.isArray(ownList) ? ownList.map(String) : [];
  // Cursor drops an entry's port, and one `*` makes it refuse the whole list.
  const { hosts, leftOut } = portlessHosts(hasShell ? allowedHosts : []);
  const edits: Edit[] = [
    denyByDefault,
    { path: ["networkPolicy", "allow"], items: hosts },
    { path: ["networkPolicy", "deny"], items: unlistedDomains(hosts, ownHosts) },
  ];
  const { files, at } = await mergeSettings(file, json, edits, read, recordFile);

  const hasOwn = ownHosts.some((host) => !hosts.includes(host));
  const entry = field(
    "network.allow",
    // No file of a project can turn the sandbox on, or keep Cursor's default hosts out of it.
    "not expressible",
    hasShell ? `${file} has the list.` : `${file} lists no host, since the policy has no shell.`,
    'It holds only once you turn the editor\'s sandbox on, with network access "sandbox.json Only".',
    "The Cursor CLI is denied commands and fetches.",
    leftOut,
    own.at("networkPolicy", "default") === "allow" && 'Your own networkPolicy.default "allow" becomes "deny".',
    hasOwn && "Your own networkPolicy.allow stays, and allows more.",
    at("type") === "insecure_none" && 'Your own type "insecure_none" stays, and undoes the list.',
  );
  return { files, fields: [entry] };
}

/** Cursor's `*.example.com` matches `example.com` too, so that is denied unless another entry allows it. */
function unlistedDomains(hosts: string[], ownHosts: string[]): string[] {
  const allowed = [...hosts, ...ownHosts];
  const isAllowed = (domain: string): boolean =>
    allowed.some((entry) => entry === domain || (entry.startsWith("*.") && domain.endsWith(entry.slice(1))));
  const domains = hosts.filter((host) => host.startsWith("*.")).map((host) => host.slice(2));
  return domains.filter((domain) => !isAllowed(domain));
}
