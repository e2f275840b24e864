import { badInput, reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatCount } from "../text.ts";

export default async function erase({ args: [tenant = ""], flags, openHost }: Invocation): Promise<void> {
  if (!flags.confirm) throw badInput("Erasing a tenant cannot be undone.", "Add --confirm to go ahead.");

  const host = await openHost();
  const erased = await host.forTenant(tenant).erase();
  const { runs, grants, values, warnings } = erased;
  const counts = [formatCount(runs.length, "run"), formatCount(grants, "grant"), formatCount(values, "stored value")];
  printStderr(`Erased ${counts.join(", ")}.`);
  reportProblems(warnings);
  await printResult(flags, erased, () => runs.join("\n"));
}
