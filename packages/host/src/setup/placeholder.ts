import type { Stats } from "node:fs";

const stickyBit = 0o1000;

/**
 * A sandbox can only mount over a path that exists, so it puts a placeholder where a host file is missing. It marks
 * each placeholder with the sticky bit.
 */
export function hasPlaceholderBit(stats: Stats | undefined): boolean {
  return stats !== undefined && (stats.mode & stickyBit) !== 0;
}
