import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";

/** SQLite's readers share a `-shm` file. Where there is none and none can be made, the store is read as it stands. */
export function needsSnapshot(file: string): boolean {
  try {
    accessSync(dirname(file), constants.W_OK);
    return false;
  } catch {
    return existsSync(file) && !existsSync(`${file}-shm`);
  }
}

/** Changes when anyone writes the store, as its owner still may through another mount. */
export function versionOf(file: string): string {
  return [file, `${file}-wal`, `${file}-shm`]
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((stats) => stats && `${stats.size}@${stats.ctimeMs}`)
    .join();
}
