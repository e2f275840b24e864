import type { Invocation } from "../invocation.ts";
import { describeApproval } from "../next-steps.ts";
import { printResult, printStderr } from "../output.ts";

export default async function approvals({ args: [runId], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const pending = await host.approvals(runId);
  if (pending.length === 0 && !flags.json) printStderr("No approval is pending.");
  await printResult(flags, pending, () => pending.map(describeApproval).join("\n\n"));
}
