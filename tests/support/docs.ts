import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { project, repository } from "./cli.ts";

export interface CodeBlock {
  language: string;
  /** From a fence such as ```ts title="actions.ts". */
  title?: string;
  code: string;
}

/** The fenced blocks of a page, given by its path in the repository. */
export function codeBlocks(page: string): CodeBlock[] {
  const fenced = /^```(\w*)(?: title="([^"]+)")?\r?\n(.*?)^```/gms;
  return [...readFileSync(join(repository, page), "utf8").matchAll(fenced)].map(
    ([, language = "", title, code = ""]) => ({
      language,
      title,
      code,
    }),
  );
}

/** A temporary project with a page's titled blocks as its files. Blocks with the same title are one file, in order. */
export function projectFrom(page: string): string {
  const files: Record<string, string> = { "package.json": '{ "type": "module" }' };
  for (const { title, code } of codeBlocks(page)) if (title) files[title] = (files[title] ?? "") + code;
  const folder = project(files);
  symlinkSync(join(repository, "tests/node_modules"), join(folder, "node_modules"));
  return folder;
}
