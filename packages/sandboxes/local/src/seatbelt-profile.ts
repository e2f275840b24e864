import type { Confinement } from "@reins/core";
import type { Layout } from "@reins/sandbox-kit";

/** What ordinary programs need. No other service can be reached, since some start programs outside the sandbox. */
const baseRules = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork)",
  "(allow signal process-info* (target same-sandbox))",
  "(allow sysctl-read ipc-posix-sem ipc-posix-shm user-preference-read)",
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  ...allowServices([
    "com.apple.system.opendirectoryd.libinfo",
    "com.apple.system.logger",
    "com.apple.PowerManagement.control",
  ]),
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  // Java asks for the processor's type through what counts as a write.
  '(allow sysctl-write (sysctl-name "kern.grade_cputype"))',
  "(allow file-read*)",
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))',
];

const networkRules = [
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  '(allow network-bind network-inbound (local ip "*:*"))',
  "(allow system-socket)",
  ...allowServices([
    // The network's settings.
    "com.apple.SystemConfiguration.configd",
    "com.apple.SystemConfiguration.DNSConfiguration",
    "com.apple.networkd",
    // Checking TLS certificates, and what that needs to find the user's cache folder.
    "com.apple.SecurityServer",
    "com.apple.trustd.agent",
    "com.apple.ocspd",
    "com.apple.bsd.dirhelper",
    "com.apple.system.opendirectoryd.membership",
  ]),
];

export interface Folders {
  /** The command's own: its temporary files, and its scratch folder if it has one. */
  own: string[];
  /** Where other programs keep their temporary files. */
  shared: string[];
  /** Whether the command runs in a scratch folder, where it has neither the workspace nor the network. */
  scratch: boolean;
}

/** A profile for sandbox-exec. Of two rules that match, the later one holds. */
export function seatbeltProfile({ workspace, network }: Confinement, layout: Layout, folders: Folders): string {
  const { own, shared, scratch } = folders;
  const links = layout.placeholders.filter(({ link }) => link !== undefined).map(({ path }) => path);
  const writable = layout.writable && !scratch ? [...own, workspace] : own;
  const masked = layout.masked.map(({ path }) => path);
  return [
    ...baseRules,
    ...(network && !scratch ? networkRules : []),
    ...rule("deny file-read-data", "subpath", shared),
    ...rule(scratch ? "deny file-read-data" : "allow file-read-data", "subpath", [workspace]),
    ...rule("allow file-read-data", "literal", [process.execPath]),
    ...rule("allow file-read-data file-write*", "subpath", writable),
    ...rule("deny file-write-unlink", "literal", [workspace, ...layout.pinned, ...links]),
    ...rule("deny file-write* file-link", "subpath", layout.locked),
    ...rule("deny file-read-data file-write* file-link", "subpath", masked),
  ].join("\n");
}

function allowServices(names: string[]): string[] {
  return names.map((name) => `(allow mach-lookup (global-name "${name}"))`);
}

function rule(action: string, filter: "subpath" | "literal", paths: string[]): string[] {
  return paths.map((path) => `(${action} (${filter} "${path.replace(/["\\]/g, "\\$&")}"))`);
}
