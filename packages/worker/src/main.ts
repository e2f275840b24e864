#!/usr/bin/env node
import { parseArgs } from "node:util";
import { messageOf } from "@reins/core";
import { openHost } from "@reins/host";
import { serveWorker } from "./index.ts";

const file = { type: "string" } as const;
try {
  const { values } = parseArgs({ options: { config: file, policy: file, experts: file } });
  process.exit(await serveWorker(() => openHost(values)));
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exit(2);
}
