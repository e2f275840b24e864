// Lists changed files for people. A file's name is an agent's text, so it is kept to one line.
import type { ChangedFile, LeftOutFile } from "@reins/host";
import { reportProblems } from "./errors.ts";
import { formatColumns, indent } from "./text.ts";

export function fileName(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}

export function listFiles(files: ChangedFile[]): string {
  return indent(formatColumns(files.map(({ change, path }) => [change, fileName(path)])));
}

/** `what` says what happened to them, such as "Left behind". */
export function reportLeftOut(what: string, files: LeftOutFile[]): void {
  reportProblems(
    files.map(({ path, reason }) => ({ severity: "warning", message: `${what}: ${fileName(path)} (${reason}).` })),
  );
}
