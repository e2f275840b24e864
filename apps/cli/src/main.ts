#!/usr/bin/env node
import { Console } from "node:console";
import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "@reins/host";
import { parseCommandLine } from "./arguments.ts";
import { exitCodes, reportError, reportProblems } from "./errors.ts";
import { exit } from "./output.ts";

const closeWithinMs = 5000;
const argv = process.argv.slice(2);
let opened: Promise<Host> | undefined;

async function main(): Promise<number | undefined> {
  const { name, command, args, flags } = parseCommandLine(argv);
  if (flags.help || flags.version || command === undefined) {
    const help = await import("./help.ts");
    return flags.version ? help.printVersion(flags) : help.printHelp(name, flags);
  }
  async function open(): Promise<Host> {
    const { openHost } = await import("@reins/host");
    const { config, policy, experts, compute } = flags;
    const conditions = process.execArgv.filter((flag) => flag.startsWith("--conditions="));
    const workerCommand = [process.execPath, ...conditions, ...process.argv.slice(1, 2), "worker", "--stdio"];
    const host = await openHost({ config, policy, experts, compute, workerCommand });
    // A child's standard error is its client's, which has shown these.
    if (!flags.stdio) reportProblems(host.warnings);
    return host;
  }
  const { default: handle } = await command.load();
  return (await handle({ args, flags, host: () => (opened ??= open()) })) ?? undefined;
}

function fail(error: unknown): Promise<number> {
  return reportError(error, argv.includes("--json"));
}

// Standard output is for the result alone, so what a user's configuration or Action logs goes to standard error.
Object.assign(console, new Console(process.stderr));
process.on("uncaughtException", (error) => fail(error).then(exit));

const code = await main().catch(fail);
// A server or an Action that will not stop must not keep the command alive.
await Promise.race([opened?.then((host) => host.close()).catch(() => {}), sleep(closeWithinMs)]);
await exit(code ?? exitCodes.done);
