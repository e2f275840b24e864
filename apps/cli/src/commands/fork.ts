import { runInForeground } from "../attempt/foreground.ts";
import { badInput } from "../errors.ts";
import { refuseExpertsWithoutManifest } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { variablesFromFlags } from "../variables.ts";

export default async function fork(invocation: Invocation): Promise<number> {
  const { args, flags } = invocation;
  const [runId = ""] = args;
  const { from, manifest, runtime, model } = flags;
  if (from === undefined) throw badInput('"reins fork" needs --from STEP.', `"reins show ${runId}" lists the steps.`);
  refuseExpertsWithoutManifest(flags);

  const variables = await variablesFromFlags(flags);
  const forkOptions = { from, manifest, runtime, model, runId: flags["run-id"], ...variables };
  return runInForeground(invocation, async (host, options) => {
    const forked = await host.fork(runId, { ...options, ...forkOptions });
    return [forked];
  });
}
