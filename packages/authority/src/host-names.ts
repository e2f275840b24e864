// Reads host names and the patterns of `network.allow`, so that two spellings of one host always compare equal.
import { isIP } from "node:net";

/** Where a connection goes. An IPv6 address may be with or without its brackets. */
export interface Destination {
  hostname: string;
  port: number;
}

export interface HostPattern {
  /** A canonical host, `*.` and a canonical name, or `*`. */
  hostname: string;
  /** Without one, every port matches. */
  port?: number;
}

const maxNameLength = 253;
const dnsName = /^[a-z0-9_-]+(\.[a-z0-9_-]+)*$/;
/** A URL would take these for the end of the host, or decode or drop them. */
const notInName = /[\s/\\?#@%:[\]]/;

/** In lower case and Punycode, with no final dot. An address has its usual form, with no brackets. */
export function canonicalHost(text: string): string | undefined {
  const bare = text.replace(/^\[(.*:.*)\]$/, "$1");
  if (isIP(bare) === 6) return canonicalV6(bare);
  if (notInName.test(text)) return undefined;
  const name = URL.parse(`http://${text}`)?.hostname.replace(/\.$/, "");
  return name !== undefined && name.length <= maxNameLength && dnsName.test(name) ? name : undefined;
}

/** An IPv4-mapped address reaches the IPv4 address within it, and so counts as that. */
function canonicalV6(address: string): string | undefined {
  const compressed = URL.parse(`http://[${address}]`)?.hostname.slice(1, -1);
  const [, high, low] = /^::ffff:(\w+):(\w+)$/.exec(compressed ?? "") ?? [];
  if (high === undefined || low === undefined) return compressed;
  return Buffer.from(high.padStart(4, "0") + low.padStart(4, "0"), "hex").join(".");
}

/** Reads `host`, `*.domain` or `*`, each with an optional `:port`. Gives nothing for any other text. */
export function parseHostPattern(text: string): HostPattern | undefined {
  const [, host = text, digits] = isIP(text) === 6 ? [] : (/^(\[.*\]|[^:]*):(\d{1,5})$/.exec(text) ?? []);
  const port = digits === undefined ? undefined : Number(digits);
  if (port !== undefined && (port < 1 || port > 65_535)) return undefined;
  if (host === "*") return { hostname: host, port };

  const isWildcard = host.startsWith("*.");
  const name = canonicalHost(isWildcard ? host.slice(2) : host);
  if (name === undefined || (isWildcard && isIP(name))) return undefined;
  return { hostname: isWildcard ? `*.${name}` : name, port };
}

/** `*.example.com` matches every name below that domain, and not the domain itself. */
export function matchesHost(text: string, destination: Destination): boolean {
  const pattern = parseHostPattern(text);
  const hostname = canonicalHost(destination.hostname);
  if (!pattern || hostname === undefined) return false;
  if (pattern.port !== undefined && pattern.port !== destination.port) return false;
  if (!pattern.hostname.startsWith("*")) return pattern.hostname === hostname;
  return hostname.endsWith(pattern.hostname.slice(1));
}

export function destinationOf({ hostname, port, protocol }: URL): Destination {
  const defaultPort = protocol === "https:" ? 443 : 80;
  return { hostname, port: port === "" ? defaultPort : Number(port) };
}

/** As it would be written in `network.allow`. The port of HTTPS is left out. */
export function formatHost({ hostname, port }: Destination): string {
  // A command chooses this text, and it is shown to people.
  const name = canonicalHost(hostname) ?? hostname.slice(0, maxNameLength).replace(/[^\w.-]/g, "?");
  const host = isIP(name) === 6 ? `[${name}]` : name;
  return port === 443 ? host : `${host}:${port}`;
}

export function isLoopback(hostname: string): boolean {
  const host = canonicalHost(hostname) ?? "";
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}
