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

/** A page's titled blocks, as files. Blocks with the same title are one file, in order. */
export function filesOf(page: string): Record<string, string> {
  const files: Record<string, string> = {};
  for (const { title, code } of codeBlocks(page)) if (title) files[title] = (files[title] ?? "") + code;
  return files;
}

/** A temporary project with the files of these pages, in which the packages are installed. */
export function projectFrom(...pages: string[]): string {
  const folder = project(Object.assign({ "package.json": '{ "type": "module" }' }, ...pages.map(filesOf)));
  symlinkSync(join(repository, "tests/node_modules"), join(folder, "node_modules"));
  return folder;
}

export interface ShownCommand {
  command: string;
  /** Standard output and standard error together, as a terminal shows them. */
  output: string;
}

/** The commands in a page's `console` blocks, each with the lines that follow it. */
export function shownCommands(page: string): ShownCommand[] {
  const transcript = codeBlocks(page)
    .filter(({ language }) => language === "console")
    .map(({ code }) => code)
    .join("");
  return transcript
    .split(/^\$ /m)
    .slice(1)
    .map((entry) => {
      const endOfCommand = entry.indexOf("\n");
      return { command: entry.slice(0, endOfCommand), output: entry.slice(endOfCommand + 1) };
    });
}
