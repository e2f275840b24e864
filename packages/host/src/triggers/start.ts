// Turns a firing into a stored run. The run is only queued here, and a daemon with a free place takes it up.
import { resolve } from "node:path";
import { hasCode, messageOf, ReinsError } from "@reins/core";
import { submitRun } from "@reins/engine";
import type { RunOptions } from "../api/run.ts";
import { type Examined, examine } from "../definitions/examine.ts";
import type { Prepared } from "../definitions/prepare.ts";
import type { Parts } from "../setup/parts.ts";
import type { Trigger } from "./state.ts";

/** Read for each firing, and from the configuration's folder wherever the daemon was started. */
export function examineTrigger(parts: Parts, { run }: Trigger): Promise<Examined> {
  const { settings } = parts;
  return examine({ ...parts, settings: { ...settings, cwd: settings.baseDir } }, resolve(settings.baseDir, run));
}

export function runOptionsOf({ variables, principal, worktree }: Trigger): RunOptions {
  return { variables, principal, worktree };
}

/** False if another process has stored it first. */
export async function queueRun({ services }: Parts, { id, definition }: Prepared): Promise<boolean> {
  try {
    await submitRun(services, id, definition);
    return true;
  } catch (error) {
    if (hasCode(error, "RUN_EXISTS")) return false;
    throw error;
  }
}

/** One line for a log or a trigger's state. */
export function describeFailure({ services }: Parts, error: unknown): string {
  const problem = ReinsError.is(error) ? error.problems.find(({ severity }) => severity === "error") : undefined;
  const place = problem?.file === undefined ? "" : `${problem.file}: `;
  return services.secrets.redact(place + (problem?.message ?? messageOf(error))).slice(0, 1000);
}
