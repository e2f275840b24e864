import { once } from "node:events";
import type { Host } from "@reins/host";
import { page } from "@reins/inspector";
import { serve as listen, type ServeOptions } from "@reins/server";
import { reportError } from "../errors.ts";
import { actingUser, portFlag } from "../flag-values.ts";
import type { Flags } from "../flags.ts";
import { catchInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";

export default async function serve({ flags, openHost }: Invocation): Promise<void> {
  const port = portFlag(flags);
  const host = await openHost();
  await serveUntil(catchInterruption(), host, flags, { port });
}

export async function serveUntil(
  interruption: AbortSignal,
  host: Host,
  flags: Flags,
  options: ServeOptions,
): Promise<void> {
  const { url, token, hooksUrl, close } = await listen(host, {
    ...options,
    page,
    token: process.env.REINS_TOKEN || undefined,
    by: actingUser(flags),
    onError: (error) => reportError(error, false),
  });

  const inspector = `${url}/#token=${token}`;
  printStderr(
    "Serving the inspector and the HTTP API. Whoever has this address can start and approve runs. Ctrl-C stops.",
  );
  if (hooksUrl) printStderr(`Receiving webhooks at ${hooksUrl}/hooks/<trigger>.`);
  await printResult(flags, { url, token, inspector, hooksUrl }, () => inspector);

  if (!interruption.aborted) await once(interruption, "abort");
  await close();
}
