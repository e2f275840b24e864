import type { Stats } from "node:fs";
import { readPlainly, resolveLinks } from "@reins/sandbox-kit";
import { tryStat } from "../try-read.ts";

/** What changed this recently could change again without its time stamp showing it. */
const settleMs = 2000;

/** Equal for as long as a file or folder is unchanged. Nothing if that cannot be told yet. */
export function stampOf({ ino, ctimeMs }: Stats): string | undefined {
  return Date.now() - ctimeMs > settleMs ? `${ino}:${ctimeMs}` : undefined;
}

/** Reads a regular file again only when it has changed. Gives nothing for anything else. */
export function cachedByFile<Value>(read: (file: string) => Value): (file: string) => Value | undefined {
  const known = new Map<string, { stamp: string | undefined; value: Value }>();
  return (file) => {
    const stats = tryStat(file);
    if (!stats?.isFile()) return undefined;
    const stamp = stampOf(stats);
    const earlier = known.get(file);
    if (stamp !== undefined && earlier?.stamp === stamp) return earlier.value;
    const value = read(file);
    known.set(file, { stamp, value });
    return value;
  };
}

export function textOf(file: string): string {
  return readPlainly(resolveLinks(file)).toString();
}
