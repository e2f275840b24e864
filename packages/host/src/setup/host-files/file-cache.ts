import type { Stats } from "node:fs";
import { tryStat } from "../try-read.ts";

/** Time stamps are coarse: a file that changed this recently could change again and keep the same time stamp. */
const settleMs = 2000;

/**
 * A text that stays the same until the file or folder changes. `undefined` if the last change is too recent to tell.
 */
export function changeStampOf({ ino, ctimeMs }: Stats): string | undefined {
  return Date.now() - ctimeMs > settleMs ? `${ino}:${ctimeMs}` : undefined;
}

/** Caches `read` for each file until that file changes. Gives `undefined` for a path that is not a regular file. */
export function cachedByFile<Value>(read: (file: string) => Value): (file: string) => Value | undefined {
  const cache = new Map<string, { stamp: string | undefined; value: Value }>();
  return (file) => {
    const stats = tryStat(file);
    if (!stats?.isFile()) return undefined;

    const stamp = changeStampOf(stats);
    const earlier = cache.get(file);
    if (stamp !== undefined && earlier?.stamp === stamp) return earlier.value;

    const value = read(file);
    cache.set(file, { stamp, value });
    return value;
  };
}
