import type { Host, OpenOptions } from "@reins/host";
import { reportProblems } from "./errors.ts";
import type { Flags } from "./flags.ts";

/** Opens the host that the flags describe, and prints its warnings. */
export async function openProject(flags: Flags, options: OpenOptions): Promise<Host> {
  const { openHost } = await import("@reins/host");
  const { config, policy, experts, compute } = flags;

  // With `compute: process`, a run's worker is this same program, started again.
  const conditions = process.execArgv.filter((flag) => flag.startsWith("--conditions="));
  const workerCommand = [process.execPath, ...conditions, ...process.argv.slice(1, 2), "worker", "--stdio"];
  const host = await openHost({ config, policy, experts, compute, workerCommand, ...options });

  // A worker shares standard error with the command that started it, which has already printed these warnings.
  if (!flags.stdio) reportProblems(host.warnings);
  return host;
}
