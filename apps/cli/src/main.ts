#!/usr/bin/env node
import { Console } from "node:console";
import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "@reins/host";
import { parseCommandLine } from "./arguments.ts";
import { exitCodes, reportError } from "./errors.ts";
import { openProject } from "./open-project.ts";
import { exit } from "./output.ts";

const closeTimeoutMs = 5000;
const argv = process.argv.slice(2);
let hostPromise: Promise<Host> | undefined;

async function main(): Promise<number> {
  const { name, command, args, flags } = parseCommandLine(argv);
  if (flags.help || flags.version || command === undefined) {
    const help = await import("./help.ts");
    return flags.version ? help.printVersion(flags) : help.printHelp(name, flags);
  }

  function openHost(): Promise<Host> {
    hostPromise ??= openProject(flags, { wholeRepository: command?.wholeRepository });
    return hostPromise;
  }

  const { default: handler } = await command.load();
  const exitCode = await handler({ args, flags, openHost });
  return exitCode ?? exitCodes.done;
}

async function closeHost(): Promise<void> {
  const closed = hostPromise?.then((host) => host.close()).catch(() => {});
  // A server or an Action that will not stop must not keep the command alive.
  await Promise.race([closed, sleep(closeTimeoutMs)]);
}

function fail(error: unknown): Promise<number> {
  return reportError(error, argv.includes("--json"));
}

// Standard output is for the result alone, so what a user's configuration or Action logs goes to standard error.
Object.assign(console, new Console(process.stderr));
process.on("uncaughtException", (error) => fail(error).then(exit));

const exitCode = await main().catch(fail);
await closeHost();
await exit(exitCode);
