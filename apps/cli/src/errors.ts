import { join, sep } from "node:path";
import { formatProblem, messageOf, type Problem, ReinsError } from "@reins/core";
import { printJson, tell } from "./output.ts";
import { indent } from "./text.ts";

export const exitCodes = { done: 0, failed: 1, badInput: 2, suspended: 3, stopped: 130 } as const;

export function badInput(message: string, hint: string): ReinsError {
  return new ReinsError("INVALID_INPUT", message, { hint });
}

export function reportProblems(problems: Problem[]): void {
  const here = join(process.cwd(), sep);
  for (const problem of problems) {
    const file = problem.file?.startsWith(here) ? problem.file.slice(here.length) : problem.file;
    tell(
      `${problem.severity}: ${formatProblem({ ...problem, file })}`,
      problem.severity === "error" ? "red" : "yellow",
    );
  }
}

/** Tells of an error that ended a command, and gives the exit code for it. */
export async function reportError(thrown: unknown, json: boolean): Promise<number> {
  const { code, message, hint, problems } = ReinsError.is(thrown) ? thrown : unexpected(thrown);
  reportProblems(problems);
  if (!problems.some((problem) => problem.severity === "error")) tell(`error: ${message}`, "red");
  if (hint) tell(indent(hint));
  if (process.env.REINS_DEBUG) console.error(thrown);
  if (json) await printJson({ type: "error", error: { code, message, hint, problems } });
  return /^(INVALID_INPUT|RUN_EXISTS|\w+_NOT_FOUND)$/.test(code) ? exitCodes.badInput : exitCodes.failed;
}

function unexpected(thrown: unknown): ReinsError {
  return thrown instanceof Error && "syscall" in thrown
    ? new ReinsError("SYSTEM_ERROR", thrown.message, { hint: "Check the path, its permissions and the free space." })
    : new ReinsError("UNEXPECTED", messageOf(thrown), { hint: "Set REINS_DEBUG=1 to see where this came from." });
}
