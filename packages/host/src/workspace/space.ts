// Measures what snapshots and worktrees take on this disk.
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";

const bytesPerBlock = 512;

/** What cannot be read counts as nothing: a run may be changing the folder. */
export async function spaceUsedBy(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats) return 0;
  const names = stats.isDirectory() ? await readdir(path).catch(() => []) : [];
  const sizes = await Promise.all(names.map((name) => spaceUsedBy(join(path, name))));
  return sizes.reduce((sum, size) => sum + size, stats.blocks * bytesPerBlock);
}

export function formatMegabytes(bytes: number): string {
  return `${(bytes / 1_000_000).toFixed(1)} MB`;
}
