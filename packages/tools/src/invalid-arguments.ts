import { describeIssues, ReinsError } from "@reins/core";

export function invalidArguments(tool: string, issues: Parameters<typeof describeIssues>[0]): ReinsError {
  return new ReinsError("INVALID_ARGUMENTS", `Invalid arguments for ${tool}: ${describeIssues(issues)}`, {
    hint: "Correct them and call the tool again.",
  });
}
