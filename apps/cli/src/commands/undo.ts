import { createInterface } from "node:readline/promises";
import type { Host, UndoResult } from "@reins/host";
import { fileName, listFiles, reportLeftOut } from "../describe-changes.ts";
import { exitCodes, reportProblems } from "../errors.ts";
import type { Flags } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import { suggestedCommand } from "../next-steps.ts";
import { printResult, printStderr } from "../output.ts";
import { canAsk, isYes } from "../terminal.ts";
import { formatCount, indent } from "../text.ts";

/** Shows a question, and gives the line that answers it. */
type Confirm = (question: string) => Promise<string | undefined>;

export default async function undo({ args: [reference = ""], flags, openHost }: Invocation): Promise<number> {
  const host = await openHost();
  // `last` could name another run by the time that the person has answered.
  const { id: runId } = await host.get(reference);
  const asks = canAsk() && !flags.yes && !flags.redo && !flags["dry-run"];
  const result = await undoAndReport(host, runId, flags, asks ? readAnswer : undefined);
  return result ? exitCodes.done : exitCodes.failed;
}

/** Gives nothing if the person declines. */
export async function undoAndReport(
  host: Host,
  runId: string,
  flags: Flags,
  ask?: Confirm,
): Promise<UndoResult | undefined> {
  if (ask && !(await confirm(host, runId, flags.to, ask))) {
    printStderr("No file was changed.");
    return undefined;
  }

  const result = await host.undo(runId, { to: flags.to, redo: flags.redo, dryRun: flags["dry-run"] });
  reportProblems(result.warnings);
  reportLeftOut("Left as it is", result.leftOut);
  if (!ask) reportUncertain(result);
  await printResult(flags, result, () => describe(result, flags));
  return result;
}

function reportUncertain({ uncertain }: UndoResult): void {
  if (uncertain.length === 0) return;
  printStderr("These files changed while a command ran, so the changes may be someone else's:", "yellow");
  printStderr(indent(uncertain.map(fileName).join("\n")));
}

async function confirm(host: Host, runId: string, to: string | undefined, ask: Confirm): Promise<boolean> {
  const planned = await host.undo(runId, { to, dryRun: true });
  if (planned.uncertain.length === 0) return true;
  reportUncertain(planned);
  const answer = await ask("Undo them too? --redo would bring them back. [y/N] ");
  return isYes(answer);
}

async function readAnswer(question: string): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, terminal: false });
  process.stderr.write(question);
  for await (const line of lines) return line;
  printStderr("");
  return undefined;
}

function describe({ runId, files }: UndoResult, flags: Flags): string {
  if (files.length === 0) return `Run ${runId} has nothing to ${flags.redo ? "redo" : "undo"} in your files.`;
  const count = formatCount(files.length, "file");
  if (flags["dry-run"]) return `This would change ${count}:\n${listFiles(files)}`;
  if (flags.redo) return `Redid the changes of run ${runId} to ${count}:\n${listFiles(files)}`;
  return [
    `Undid the changes of run ${runId} to ${count}:`,
    listFiles(files),
    `Bring them back with: ${suggestedCommand(flags, "undo", runId, "--redo")}`,
  ].join("\n");
}
