import { type Json, messageOf } from "@reins/core";
import type { Signalled } from "@reins/host";
import { runInForeground } from "../attempt/foreground.ts";
import { badInput, exitCodes } from "../errors.ts";
import { actingUser, refuseBudgetWithoutResume } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { suggestedCommand } from "../next-steps.ts";
import { printResult, printStderr } from "../output.ts";

export default async function signal(invocation: Invocation): Promise<number> {
  const { args, flags } = invocation;
  const [reference = "", name = "", json] = args;
  refuseBudgetWithoutResume(flags);
  const data = json === undefined ? null : parseData(json);

  const host = await invocation.openHost();
  const signalled = await host.signal(reference, name, data, {
    id: flags.id,
    by: actingUser(flags),
    wake: !flags.resume,
  });
  const { runId } = signalled;
  printStderr(describe(signalled));

  const { status, abandoned, open } = await host.get(runId);
  const isLive = status === "running" && !abandoned;
  if (open) printStderr(`Run ${runId} takes up the signal when its client repeats the call.`);
  if (flags.resume && !open) {
    return runInForeground(invocation, async (_, options, interruption) =>
      isLive ? [host.proceed(runId, { ...options, signal: interruption })] : [await host.resume(runId, options)],
    );
  }

  if (signalled.awaited && !isLive && !open) printStderr(`Go on with: ${suggestedCommand(flags, "resume", runId)}`);
  await printResult(flags, signalled, () => "");
  return exitCodes.done;
}

function parseData(json: string): Json {
  try {
    return JSON.parse(json);
  } catch (error) {
    const hint = `Put it in single quotes, as in '{"paid": true}' or '"some text"'.`;
    throw badInput(`The signal's data is not JSON: ${messageOf(error)}`, hint);
  }
}

function describe({ runId, name, duplicate, awaited }: Signalled): string {
  if (duplicate) return `Run ${runId} already has the signal "${name}" with that id. That one stands.`;
  const sent = `Sent the signal "${name}" to run ${runId}.`;
  return awaited ? sent : `${sent} The run is not waiting for it now, so it is kept.`;
}
