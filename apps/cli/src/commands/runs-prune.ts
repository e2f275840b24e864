import { badInput } from "../errors.ts";
import { durationFlag } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatCount } from "../text.ts";

export default async function prune({ flags, openHost }: Invocation): Promise<void> {
  const olderThanMs = durationFlag(flags, "older-than");
  if (olderThanMs === undefined) {
    throw badInput('"reins runs prune" needs --older-than.', "For example --older-than 30d; 0s is every finished run.");
  }

  const host = await openHost();
  const ids = await host.prune({ olderThanMs });
  printStderr(`Removed ${formatCount(ids.length, "run")}.`);
  const removed = ids.map((id) => ({ id }));
  await printResult(flags, removed, () => ids.join("\n"));
}
