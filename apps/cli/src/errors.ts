import { join, sep } from "node:path";
import { formatProblem, messageOf, type Problem, ReinsError } from "@reins/core";
import { printJson, printStderr } from "./output.ts";
import { indent } from "./text.ts";

export const exitCodes = { done: 0, failed: 1, badInput: 2, suspended: 3, stopped: 130 } as const;

export function badInput(message: string, hint: string): ReinsError {
  return new ReinsError("INVALID_INPUT", message, { hint });
}

/** Prints errors and warnings, naming their files relative to the working folder. */
export function reportProblems(problems: Problem[]): void {
  const cwdPrefix = join(process.cwd(), sep);
  for (const problem of problems) {
    const file = problem.file?.startsWith(cwdPrefix) ? problem.file.slice(cwdPrefix.length) : problem.file;
    const style = problem.severity === "error" ? "red" : "yellow";
    printStderr(`${problem.severity}: ${formatProblem({ ...problem, file })}`, style);
  }
}

/** Prints the error that ended a command, and returns the exit code for it. */
export async function reportError(thrown: unknown, json: boolean): Promise<number> {
  const { code, message, hint, problems } = toReinsError(thrown);
  reportProblems(problems);
  if (!problems.some((problem) => problem.severity === "error")) printStderr(`error: ${message}`, "red");
  if (hint) printStderr(indent(hint));
  if (process.env.REINS_DEBUG) console.error(thrown);
  if (json) await printJson({ type: "error", error: { code, message, hint, problems } });

  const isBadInput = /^(INVALID_INPUT|RUN_EXISTS|\w+_NOT_FOUND)$/.test(code);
  return isBadInput ? exitCodes.badInput : exitCodes.failed;
}

function toReinsError(thrown: unknown): ReinsError {
  if (ReinsError.is(thrown)) return thrown;
  if (thrown instanceof Error && "syscall" in thrown) {
    return new ReinsError("SYSTEM_ERROR", thrown.message, {
      hint: "Check the path, its permissions and the free space.",
    });
  }
  return new ReinsError("UNEXPECTED", messageOf(thrown), { hint: "Set REINS_DEBUG=1 to see where this came from." });
}
