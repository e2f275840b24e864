import { existsSync } from "node:fs";
import { type Json, refuseErrors } from "@reins/core";
import type { RunOptions } from "@reins/host";
import { attend } from "../attempt/attend.ts";
import { detach } from "../attempt/detach.ts";
import { badInput, reportProblems } from "../errors.ts";
import type { Flags, Invocation } from "../table.ts";

export default async function run(invocation: Invocation): Promise<number> {
  const { args, flags } = invocation;
  const [target = "", question] = args;
  const start = flags.detach ? detach : attend;
  const chosen = { runId: flags["run-id"], runtime: flags.runtime, model: flags.model, dryRun: flags["dry-run"] };

  if (question !== undefined) {
    if (flags.var || flags.vars) {
      throw badInput(`An Expert takes no variables, and "${question}" was read as its question.`, quoteAdvice);
    }
    return start(invocation, async (host, options) => [
      await host.runExpert(target, question, { ...options, ...chosen, continue: flags.continue }),
    ]);
  }

  const askExpert = `To run an Expert, add a question: reins run ${target} "question".`;
  if (flags.continue) {
    const hint = existsSync(target) ? "Leave it out to run a manifest. For an Expert, add a question." : askExpert;
    throw badInput("--continue is for an Expert's conversation.", hint);
  }
  if (!target.includes(".") && !existsSync(target)) throw badInput(`There is no file "${target}".`, askExpert);
  const variables = await variablesOf(flags);
  return start(invocation, async (host, options) => [await host.run(target, { ...options, ...chosen, ...variables })]);
}

export async function variablesOf(flags: Flags): Promise<Pick<RunOptions, "variables" | "textVariables">> {
  const textVariables = Object.fromEntries((flags.var ?? []).map(splitAssignment));
  return { textVariables, variables: flags.vars === undefined ? undefined : await readVariables(flags.vars) };
}

const quoteAdvice = 'For a manifest, give each variable its own --var, and quote spaces: --var topic="ocean tides".';

function splitAssignment(assignment: string): [string, string] {
  const at = assignment.indexOf("=");
  if (at < 1) throw badInput(`--var cannot be "${assignment}".`, "Write --var name=value.");
  return [assignment.slice(0, at), assignment.slice(at + 1)];
}

async function readVariables(file: string): Promise<Record<string, Json> | undefined> {
  const { loadVariables } = await import("@reins/formats");
  const { value, problems } = await loadVariables(file);
  refuseErrors(problems);
  reportProblems(problems);
  return value;
}
