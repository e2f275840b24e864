import type { ReplayReport } from "@reins/host";
import { badInput, exitCodes, reportProblems } from "../errors.ts";
import { printResult } from "../output.ts";
import type { Flags, Invocation } from "../table.ts";
import { indent } from "../text.ts";

export default async function replay({ args: [source = ""], flags, host }: Invocation): Promise<number> {
  refuseIdleExperts(flags);
  const report = await (await host()).replay(source, { manifest: flags.manifest, policy: flags.policy });
  reportProblems(report.warnings);
  await printResult(flags, report, () => describe(report, flags));
  return report.matches ? exitCodes.done : exitCodes.failed;
}

export function refuseIdleExperts({ experts, manifest }: Flags): void {
  if (experts === undefined || manifest !== undefined) return;
  throw badInput("--experts needs --manifest.", "Without it, the run's own pinned Experts are used.");
}

function describe({ runId, status, difference, decisions }: ReplayReport, { policy }: Flags): string {
  const extent = status === "completed" ? "" : `, as far as its record goes (it is ${status})`;
  const run = difference
    ? `Run ${runId} does not replay (- recorded, + now).\n${difference.message}\n${indent(difference.diff)}`
    : `Run ${runId} replays as recorded${extent}.`;
  if (policy === undefined) return run;
  if (decisions.length === 0) return `${run}\n${policy} would have decided every call the same way.`;
  const count = decisions.length === 1 ? "1 call" : `${decisions.length} calls`;
  const calls = indent(decisions.map(({ message }) => message).join("\n"));
  return `${run}\n${policy} would have decided ${count} differently:\n${calls}`;
}
