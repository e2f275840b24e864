import { once } from "node:events";
import { page } from "@reins/inspector";
import { serve as listen } from "@reins/server";
import { reportError } from "../errors.ts";
import { actingUser, portFlag } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";

export default async function serve({ flags, openHost }: Invocation): Promise<void> {
  const port = portFlag(flags);
  const host = await openHost();
  const interruption = catchInterruption();
  const { url, token, close } = await listen(host, {
    port,
    page,
    token: process.env.REINS_TOKEN || undefined,
    by: actingUser(flags),
    onError: (error) => reportError(error, false),
  });

  const inspector = `${url}/#token=${token}`;
  printStderr(
    "Serving the inspector and the HTTP API. Whoever has this address can start and approve runs. Ctrl-C stops.",
  );
  await printResult(flags, { url, token, inspector }, () => inspector);

  if (!interruption.aborted) await once(interruption, "abort");
  await close();
}
