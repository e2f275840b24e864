import { isIP } from "node:net";
import type { ServeOptions } from "@reins/server";
import { badInput } from "../errors.ts";
import { integerFlag, portFlag } from "../flag-values.ts";
import type { Flags } from "../flags.ts";
import { catchInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { printLogLine, printStderr } from "../output.ts";
import { serveUntil } from "./serve.ts";

export default async function daemon({ flags, openHost }: Invocation): Promise<void> {
  const options = { port: portFlag(flags), hooks: hooksFrom(flags) };
  const concurrency = integerFlag(flags, "concurrency");
  const host = await openHost();
  const interruption = catchInterruption();

  // Closing the host stops it.
  await host.daemon({ concurrency, log: printLogLine });
  if ((await host.triggers()).length === 0) {
    printStderr("No triggers are configured. If yours are in another folder's configuration, name it with --config.");
  }
  await serveUntil(interruption, host, flags, options);
}

function hooksFrom(flags: Flags): ServeOptions["hooks"] {
  const port = portFlag(flags, "hooks-port");
  const address = flags["hooks-address"];
  if (address === undefined) return port === undefined || { port };
  if (port === undefined) throw badInput("--hooks-address needs --hooks-port.", "The API itself stays on 127.0.0.1.");
  if (!isIP(address)) throw badInput(`--hooks-address cannot be "${address}".`, "Give an IP address of this machine.");
  return { port, address };
}
