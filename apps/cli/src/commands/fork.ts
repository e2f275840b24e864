import { attend } from "../attempt/attend.ts";
import { badInput } from "../errors.ts";
import type { Invocation } from "../table.ts";
import { refuseIdleExperts } from "./replay.ts";
import { variablesOf } from "./run.ts";

export default async function fork(invocation: Invocation): Promise<number> {
  const { args, flags } = invocation;
  const [runId = ""] = args;
  const { from, manifest, runtime, model } = flags;
  if (from === undefined) throw badInput('"reins fork" needs --from STEP.', `"reins show ${runId}" lists the steps.`);
  refuseIdleExperts(flags);
  const chosen = { from, manifest, runtime, model, runId: flags["run-id"], ...(await variablesOf(flags)) };
  return attend(invocation, async (host, options) => [await host.fork(runId, { ...options, ...chosen })]);
}
