import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";

export default async function revoke({ args: [id = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const grant = await host.revokeGrant(id);
  printStderr(`Revoked ${grant.id}: ${grant.description}.`);
  await printResult(flags, grant, () => "");
}
