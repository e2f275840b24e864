import { BlockList, isIP } from "node:net";

/** From IANA's special-purpose address registries, with multicast. */
const specialV4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/3",
  // Azure's host agent, which sits in public space.
  "168.63.129.16/32",
];
const specialV6 = ["2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"];
/** IPv4-mapped and NAT64 addresses, which are as public as the IPv4 address within them. */
const embeddings = ["::ffff:", "64:ff9b::"];

const routableRanges = ["2000::/3", ...embeddings.map((prefix) => embedded(prefix, "0.0.0.0/0"))];
const specialRanges = [
  ...specialV4,
  ...specialV6,
  ...embeddings.flatMap((prefix) => specialV4.map((range) => embedded(prefix, range))),
];

// Made when first needed: most commands judge no address, and would start later for them.
let lists: { routableV6: BlockList; special: BlockList } | undefined;

/** Whether an IP address is on the public internet. False for text that is not an IP address. */
export function isPublicAddress(address: string): boolean {
  lists ??= { routableV6: toBlockList(routableRanges), special: toBlockList(specialRanges) };
  const { routableV6, special } = lists;
  const version = isIP(address);
  if (version === 4) return !special.check(address, "ipv4");
  return version === 6 && routableV6.check(address, "ipv6") && !special.check(address, "ipv6");
}

/** An IPv4 range as the IPv6 range that embeds it after `prefix`. */
function embedded(prefix: string, range: string): string {
  const [address, bits] = range.split("/");
  return `${prefix}${address}/${96 + Number(bits)}`;
}

function toBlockList(ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [address = "", bits] = range.split("/");
    list.addSubnet(address, Number(bits), isIP(address) === 4 ? "ipv4" : "ipv6");
  }
  return list;
}
