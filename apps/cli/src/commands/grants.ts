import type { Grant } from "@reins/core";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatColumns } from "../text.ts";

export default async function grants({ flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const found = await host.grants();
  if (found.length === 0 && !flags.json) return printStderr("No grants.");
  const rows = found.map((grant) => [grant.id, holderOf(grant), grant.by ?? "-", grant.grantedAt, grant.description]);
  await printResult(flags, found, () => formatColumns([["GRANT", "FOR", "BY", "GIVEN", "ALLOWS"], ...rows]));
}

function holderOf({ principal: { tenant, id, actsFor } }: Grant): string {
  const name = tenant === undefined ? id : `${tenant}/${id}`;
  return actsFor === undefined ? name : `${name} as ${actsFor}`;
}
