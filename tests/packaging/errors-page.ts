import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../../scripts/workspace.ts";
import { errorMeanings } from "./error-meanings.ts";

/** The ways in which the source gives an error its code. */
const codePatterns = [
  /(?:Reins|Caller)Error\(\s*"([A-Z][A-Z\d_]+)"/g,
  /\bcode: "([A-Z][A-Z\d_]+)"/g,
  // A helper that takes a code and then a message, such as fail("CODE_FAILED", "ran out of memory").
  /\w\(\s*"([A-Z][A-Z\d]*_[A-Z\d_]+)",\s*["`](?![A-Z\d_]+")/g,
  // The code for a thrown value that has none.
  /errorInfo\([^"()]*"([A-Z][A-Z\d_]+)"/g,
];

/** What those patterns also find: Node's codes, such as EISDIR, and the names of telemetry's variables. */
const notErrorCodes = /^(E[A-Z]+|OTEL_\w+)$/;

/** All the source of the packages and apps, but for the testkit, which imitates other services' errors. */
export function productSource(): string {
  const files = globSync(["{apps,packages}/*/src/**/*.ts", "packages/*/*/src/**/*.ts"], {
    cwd: repository,
    exclude: ["packages/testkit", "**/node_modules"],
  });
  return files.map((file) => readFileSync(join(repository, file), "utf8")).join("\n");
}

export function codesIn(source: string): string[] {
  const codes = codePatterns.flatMap((pattern) => [...source.matchAll(pattern)].map(([, code]) => code));
  return [...new Set(codes)].filter((code) => !notErrorCodes.test(code));
}

export const describedCodes = Object.values(errorMeanings)
  .flatMap(Object.keys)
  .flatMap((codes) => codes.split(" "));

export function errorTables(): string {
  const sections = Object.entries(errorMeanings).map(([heading, meanings]) => {
    const rows = Object.entries(meanings).map(
      ([codes, meaning]) => `| \`${codes.replaceAll(" ", "`, `")}\` | ${meaning} |`,
    );
    return [`## ${heading}`, "", "| Code | Meaning |", "| --- | --- |", ...rows].join("\n");
  });
  return `${sections.join("\n\n")}\n`;
}
