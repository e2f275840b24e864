import { lstatSync, readFileSync } from "node:fs";
import { compileGlob, matchesGlob } from "@reins/authority";

export interface IgnoreRule {
  /** `parts` is the entry's path, from where the walk's rules begin. */
  matches(parts: string[], name: string): boolean;
  negated: boolean;
  foldersOnly: boolean;
}

const largestFile = 1024 * 1024;
const longestLine = 1024;

/** The rules of an ignore file whose folder is `depth` parts deep. Like git, it follows no link to one. */
export function readIgnoreFile(path: string, depth: number): IgnoreRule[] {
  let text: string;
  try {
    const stats = lstatSync(path);
    if (!stats.isFile() || stats.size > largestFile) return [];
    text = readFileSync(path, "utf8");
  } catch {
    return [];
  }
  return text
    .replace(/^\uFEFF/, "")
    .split(/\r?\n/)
    .filter((line) => line.length <= longestLine && line.trim() !== "" && !line.startsWith("#"))
    .map((line) => parseRule(line.replace(/(?<!\\) +$/, ""), depth));
}

/** The last rule that matches decides. */
export function isIgnored(rules: IgnoreRule[], parts: string[], isFolder: boolean): boolean {
  const name = parts.at(-1) ?? "";
  return rules.findLast((rule) => (isFolder || !rule.foldersOnly) && rule.matches(parts, name))?.negated === false;
}

function parseRule(line: string, depth: number): IgnoreRule {
  const negated = line.startsWith("!");
  const foldersOnly = line.endsWith("/");
  const text = line.slice(negated ? 1 : 0, foldersOnly ? -1 : undefined);
  const pattern = compileGlob(text);
  if (text.includes("/")) {
    return { negated, foldersOnly, matches: (parts) => matchesGlob(pattern, depth ? parts.slice(depth) : parts) };
  }
  const test = pattern.at(-1);
  return { negated, foldersOnly, matches: (_parts, name) => typeof test === "function" && test(name) };
}
