import type { CallChanges, FolderChanges, RunChanges } from "@reins/host";
import { fileName, listFiles } from "../describe-changes.ts";
import { reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";
import { formatCount, indent } from "../text.ts";

export default async function changes({ args: [runId = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const result = await host.changes(runId);
  reportProblems(result.warnings);
  await printResult(flags, result, () => describe(result));
}

function describe({ runId, folders, unavailable }: RunChanges): string {
  return unavailable ?? (folders.map(describeFolder).join("\n\n") || `Run ${runId} has changed no files.`);
}

function describeFolder({ path, worktree, location, files, calls, undone, applied, branches }: FolderChanges): string {
  const facts = [`${formatCount(files.length, "file")} changed`];
  if (undone) facts.push("undone");
  if (applied) facts.push("applied");
  for (const branch of branches) facts.push(`branch ${branch}`);

  const lines = [`${worktree ? `Worktree ${fileName(path)}` : "Workspace"}: ${facts.join(", ")}`];
  if (location) lines.push(`  in ${fileName(location)}`);
  return [...lines, ...calls.map((call) => indent(describeCall(call)))].join("\n");
}

function describeCall({ path, tool = "by hand", state, files }: CallChanges): string {
  const note = state === "undone" || state === "interrupted" ? `, ${state}` : "";
  return `${fileName(path)} (${fileName(tool)}${note})\n${listFiles(files)}`;
}
