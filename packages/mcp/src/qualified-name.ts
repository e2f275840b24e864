import { createHash } from "node:crypto";

const maxLength = 64;
const digestLength = 10;
const minPrefixLength = 12;

/**
 * `<prefix>__<tool>`, in a form that every provider accepts. A name that had to change ends in a digest of the
 * original, so it is distinct and depends on no other tool.
 */
export function qualifiedName(prefix: string, remoteName: string): string {
  const plain = prefix ? `${prefix}__${remoteName}` : remoteName;
  // Otherwise `a__b` with `c` would equal `a` with `b__c`.
  const splitsOneWay = !/__|_$/.test(prefix);
  if (splitsOneWay && plain.length <= maxLength && /^[A-Za-z][\w-]*$/.test(plain)) return plain;

  const digest = createHash("sha256")
    .update(JSON.stringify([prefix, remoteName]))
    .digest("hex")
    .slice(0, digestLength);
  const room = maxLength - digestLength - 1;
  // The prefix is shortened first, since the tool's own name tells a model more.
  const head = prefix ? `${prefix.slice(0, Math.max(minPrefixLength, room - remoteName.length - 2))}__` : "";
  const readable = (head + remoteName).replace(/[^\w-]/g, "_").replace(/^[^A-Za-z]+/, "") || "tool";
  return `${readable.slice(0, room)}_${digest}`;
}
