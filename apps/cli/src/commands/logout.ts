import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";

export default async function logout({ args: [connection = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const result = await host.logout(connection);
  const caution = result.revoked
    ? ""
    : " The server has not revoked the tokens, which its own settings may let you do.";
  printStderr(result.wasSignedIn ? `Signed out of "${connection}".${caution}` : `Not signed in to "${connection}".`);
  await printResult(flags, result, () => "");
}
