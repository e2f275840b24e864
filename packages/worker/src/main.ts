#!/usr/bin/env node
// The worker as a program, for a machine that does not have the `reins` command.
import { parseArgs } from "node:util";
import { messageOf } from "@reins/core";
import { openHost } from "@reins/host";
import { serveWorker } from "./index.ts";

const fileOption = { type: "string" } as const;
try {
  const { values } = parseArgs({ options: { config: fileOption, policy: fileOption, experts: fileOption } });
  const exitCode = await serveWorker(() => openHost(values));
  process.exit(exitCode);
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exit(2);
}
