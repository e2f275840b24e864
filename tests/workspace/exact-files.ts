import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** Every file of a folder, but git's and the store's, with its bytes and whether it is executable or a link. */
export function exactFiles(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => !/(^|\/)\.(git|reins)(\/|$)/.test(path));
  const files = paths.sort().flatMap((path) => {
    const file = join(folder, path);
    const stats = lstatSync(file);
    if (stats.isDirectory()) return [];
    if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(file)}`]];
    return [[path, `${stats.mode & 0o100 ? "executable " : ""}${readFileSync(file, "latin1")}`]];
  });
  return Object.fromEntries(files);
}

export const numberedLines = (count = 20) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join("");
