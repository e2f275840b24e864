import { outputClosed, printResult, tell, write } from "../output.ts";
import { saveFile } from "../save-file.ts";
import type { Invocation } from "../table.ts";

export default async function exportRun({ args: [reference = ""], flags, host }: Invocation): Promise<void> {
  const { id: runId, status, abandoned } = await (await host()).get(reference);
  if (status === "running" && !abandoned) {
    tell(
      `warning: Run ${runId} is still going. Resuming this copy would repeat whatever it does from now on.`,
      "yellow",
    );
  }
  const lines = (await host()).export(runId);
  if (flags.out === undefined) {
    for await (const line of lines) {
      await write(line);
      if (outputClosed.aborted) break;
    }
    return;
  }
  // It holds every prompt and result of the run.
  await saveFile(flags.out, lines, 0o600);
  tell(`Exported run ${runId} to ${flags.out}.`);
  await printResult(flags, { id: runId, file: flags.out }, () => "");
}
