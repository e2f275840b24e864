// States `network.allow` as the hosts of Cursor's sandbox.
import type { CompiledPolicy } from "@reins/core";
import { type Edit, field, json, mergeSettings, portlessHosts, type Read } from "@reins/harness-kit/compile";

const file = ".cursor/sandbox.json";
/** `reins.lock` is the record of `cli.json`. */
const recordFile = ".cursor/reins-sandbox.lock";

/** With no list, this only takes back what an earlier one put there. */
export async function compileHosts(
  allowedHosts: string[] | undefined,
  hasShell: boolean,
  read: Read,
): Promise<CompiledPolicy> {
  if (!allowedHosts) {
    const wasCompiled = (await read(recordFile)) !== undefined;
    return { files: wasCompiled ? (await mergeSettings(file, json, [], read, recordFile)).files : {}, fields: [] };
  }

  // Cursor drops an entry's port, and one `*` makes it refuse the whole list.
  const { hosts, leftOut } = portlessHosts(hasShell ? allowedHosts : []);
  const edits: Edit[] = [
    { path: ["networkPolicy", "default"], value: "deny" },
    { path: ["networkPolicy", "allow"], items: hosts },
    { path: ["networkPolicy", "deny"], items: unlistedDomains(hosts) },
  ];
  const { files, at } = await mergeSettings(file, json, edits, read, recordFile);

  const allowed = at("networkPolicy", "allow");
  const hasOwn = Array.isArray(allowed) && allowed.some((host) => !hosts.includes(String(host)));
  const entry = field(
    "network.allow",
    // No file of a project can turn the sandbox on, or keep Cursor's default hosts out of it.
    "not expressible",
    hasShell ? `${file} has the list.` : `${file} lists no host, since the policy has no shell.`,
    'It holds only once you turn the editor\'s sandbox on, with network access "sandbox.json Only".',
    "The Cursor CLI is denied commands and fetches.",
    leftOut,
    hasOwn && "Your own networkPolicy.allow stays, and allows more.",
    at("type") === "insecure_none" && 'Your own type "insecure_none" stays, and undoes the list.',
  );
  return { files, fields: [entry] };
}

/** Cursor's `*.example.com` matches `example.com` too, so that is denied unless another entry allows it. */
function unlistedDomains(hosts: string[]): string[] {
  const domains = hosts.filter((host) => host.startsWith("*.")).map((host) => host.slice(2));
  return domains.filter((domain) => !hosts.includes(domain) && !domains.some((other) => domain.endsWith(`.${other}`)));
}
