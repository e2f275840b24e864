import { describeApproval } from "../next-steps.ts";
import { printResult, tell } from "../output.ts";
import type { Invocation } from "../table.ts";

export default async function approvals({ args: [runId], flags, host }: Invocation): Promise<void> {
  const pending = await (await host()).approvals(runId);
  if (pending.length === 0 && !flags.json) tell("No approval is pending.");
  await printResult(flags, pending, () => pending.map(describeApproval).join("\n\n"));
}
