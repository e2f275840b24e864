import { reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { outputClosed, printResult, printStderr, printWarning, write } from "../output.ts";
import { saveFile } from "../save-file.ts";

export default async function exportRun({ args: [reference = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const { id: runId, status, abandoned } = await host.get(reference);
  if (status === "running" && !abandoned) {
    printWarning(`Run ${runId} is still going. Resuming this copy would repeat whatever it does from now on.`);
  }

  const lines = host.export(runId, { onWarning: (problem) => reportProblems([problem]) });
  if (flags.out === undefined) {
    for await (const line of lines) {
      await write(line);
      if (outputClosed.aborted) break;
    }
    return;
  }

  // Only its owner may read the file, since it holds every prompt and result of the run.
  await saveFile(flags.out, lines, 0o600);
  printStderr(`Exported run ${runId} to ${flags.out}.`);
  await printResult(flags, { id: runId, file: flags.out }, () => "");
}
