import { lstatSync, readFileSync } from "node:fs";
import { compileGlob, matchesGlob } from "@reins/authority";

export interface IgnoreRule {
  /** `parts` are the segments of the entry's path, from the top folder whose ignore files apply. */
  matches(parts: string[], name: string): boolean;
  negated: boolean;
  foldersOnly: boolean;
}

const maxFileBytes = 1024 * 1024;
const maxLineLength = 1024;

/** Reads the ignore file of a folder `depth` levels below the top. Like git, skips a file that is a symbolic link. */
export function readIgnoreFile(path: string, depth: number): IgnoreRule[] {
  let text: string;
  try {
    const stats = lstatSync(path);
    if (!stats.isFile() || stats.size > maxFileBytes) return [];
    text = new TextDecoder().decode(readFileSync(path));
  } catch {
    return [];
  }
  return text
    .split(/\r?\n/)
    .filter((line) => line.length <= maxLineLength && line.trim() !== "" && !line.startsWith("#"))
    .map((line) => parseRule(line.replace(/(?<!\\) +$/, ""), depth));
}

/** The last rule that matches decides. */
export function isIgnored(rules: IgnoreRule[], parts: string[], isFolder: boolean): boolean {
  const name = parts.at(-1) ?? "";
  const deciding = rules.findLast((rule) => (isFolder || !rule.foldersOnly) && rule.matches(parts, name));
  return deciding !== undefined && !deciding.negated;
}

function parseRule(line: string, depth: number): IgnoreRule {
  const negated = line.startsWith("!");
  const foldersOnly = line.endsWith("/");
  const text = line.slice(negated ? 1 : 0, foldersOnly ? -1 : undefined);
  const pattern = compileGlob(text);
  if (text.includes("/")) {
    return { negated, foldersOnly, matches: (parts) => matchesGlob(pattern, depth ? parts.slice(depth) : parts) };
  }
  // A pattern without a slash matches a name at any depth.
  const test = pattern.at(-1);
  return { negated, foldersOnly, matches: (_parts, name) => typeof test === "function" && test(name) };
}
