/** The allowed hosts for a harness that has no `*` and ignores ports, and a note of the entries that this loses. */
export function portlessHosts(allowedHosts: string[]): { hosts: string[]; leftOut: string | false } {
  const hosts = allowedHosts.filter((host) => host !== "*" && !host.includes(":"));
  const lost = allowedHosts.filter((host) => !hosts.includes(host));
  return { hosts, leftOut: lost.length > 0 && `These cannot be stated, and are left out: ${lost.join(", ")}.` };
}
