import { badInput } from "../errors.ts";
import { milliseconds } from "../flag-values.ts";
import { printResult, tell } from "../output.ts";
import type { Invocation } from "../table.ts";
import { count } from "../text.ts";

export default async function prune({ flags, host }: Invocation): Promise<void> {
  const olderThanMs = milliseconds(flags, "older-than");
  if (olderThanMs === undefined) {
    throw badInput('"reins runs prune" needs --older-than.', "For example --older-than 30d; 0s is every finished run.");
  }
  const ids = await (await host()).prune({ olderThanMs });
  tell(`Removed ${count(ids.length, "run")}.`);
  const removed = ids.map((id) => ({ id }));
  await printResult(flags, removed, () => ids.join("\n"));
}
