import { BlockList, isIP } from "node:net";

/** A connection to the unspecified address also reaches this machine. */
const loopback = "localhost,127.0.0.0/8,0.0.0.0,::1,::";

/** Whether a URL is reached without a proxy: it is on loopback, or `noProxy` lists it. Makes no DNS lookup. */
export function isDirect(url: URL, noProxy: string): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, "");
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const entries = `${loopback},${noProxy}`.toLowerCase().split(/[\s,]+/);
  return entries.some((entry) => entry === "*" || matches(entry, host, port));
}

function matches(entry: string, host: string, port: string): boolean {
  // `[address]:port` or `name:port`. An IPv6 address without brackets has no port.
  const parts = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry);
  const pattern = parts?.[1] ?? entry;
  if ((parts?.[2] ?? port) !== port) return false;
  if (isIP(host)) return isInRange(host, pattern);
  const domain = pattern.replace(/^\*?\.|\.$/g, "");
  return domain !== "" && (host === domain || host.endsWith(`.${domain}`));
}

/** `range` is one address, or a block such as `10.0.0.0/8`. Any other text matches nothing. */
function isInRange(address: string, range: string): boolean {
  const [, first = "", prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  if (!isIP(first)) return false;
  const allBits = isIP(first) === 4 ? 32 : 128;
  const bits = Number(prefix ?? allBits);
  if (bits > allBits) return false;
  const block = new BlockList();
  block.addSubnet(first, bits, familyOf(first));
  return block.check(address, familyOf(address));
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 4 ? "ipv4" : "ipv6";
}
