import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatColumns, formatPrincipal } from "../text.ts";

export default async function grants({ flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const found = await host.grants();
  if (found.length === 0 && !flags.json) return printStderr("No grants.");
  const rows = found.map((grant) => [
    grant.id,
    formatPrincipal(grant.principal),
    grant.by ?? "-",
    grant.grantedAt,
    grant.description,
  ]);
  await printResult(flags, found, () => formatColumns([["GRANT", "FOR", "BY", "GIVEN", "ALLOWS"], ...rows]));
}
