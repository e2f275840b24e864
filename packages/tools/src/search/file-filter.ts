import { compileGlob, matchesGlob } from "@reins/authority";
import { expandBraces } from "./braces.ts";

/**
 * The `glob` of a `grep` call, as a test of a file's path from the searched folder. With no slash it tests the name,
 * and a leading `!` inverts it. `folder` is the searched folder's own path, with which a pattern may start.
 */
export function fileFilter(glob: string, folder: string[]): (parts: string[]) => boolean {
  const inverted = glob.startsWith("!");
  const patterns = expandBraces(inverted ? glob.slice(1) : glob)
    .map((pattern) => (pattern.endsWith("/") ? `${pattern}**` : pattern))
    .map((pattern) => compileGlob(pattern.includes("/") ? pattern : `**/${pattern}`));
  const matches = (parts: string[]): boolean => patterns.some((pattern) => matchesGlob(pattern, parts));
  return (parts) => (matches(parts) || (folder.length > 0 && matches([...folder, ...parts]))) !== inverted;
}
