import type { DiffFile } from "@reins/host";
import { fileName, reportLeftOut } from "../describe-changes.ts";
import { reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { print, printJson, write } from "../output.ts";
import { formatColumns, formatCount } from "../text.ts";

export default async function diff({ args: [runId = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const result = await host.diff(runId, { from: flags.from, call: flags.call, stat: flags.stat });
  const { files, leftOut, warnings, bytes } = result;
  reportProblems(warnings);
  reportLeftOut("Not shown", leftOut);

  if (flags.json) {
    const patch = flags.stat ? {} : patchFields(result.patch, bytes);
    await printJson({ runId: result.runId, files, ...patch, leftOut, warnings });
  } else if (!flags.stat) {
    await write(bytes);
  } else if (files.length > 0) {
    await print(formatStat(files));
  }
}

/** JSON cannot hold the patch of a text file that is not UTF-8. */
function patchFields(patch: string, bytes: Uint8Array): { patch: string; patchBase64?: string } {
  if (Buffer.from(patch).equals(bytes)) return { patch };
  return { patch, patchBase64: Buffer.from(bytes).toString("base64") };
}

function formatStat(files: DiffFile[]): string {
  const rows = files.map(({ path, from, added, removed, binary }) => [
    from === undefined ? fileName(path) : `${fileName(from)} => ${fileName(path)}`,
    binary ? "binary" : `+${added} -${removed}`,
  ]);
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return `${formatColumns(rows)}\n${formatCount(files.length, "file")} changed, +${added} -${removed}`;
}
