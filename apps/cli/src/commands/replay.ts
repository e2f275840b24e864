import type { ReplayReport } from "@reins/host";
import { exitCodes, reportProblems } from "../errors.ts";
import { refuseExpertsWithoutManifest } from "../flag-values.ts";
import type { Flags } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";
import { indent } from "../text.ts";

export default async function replay({ args: [source = ""], flags, openHost }: Invocation): Promise<number> {
  refuseExpertsWithoutManifest(flags);
  const host = await openHost();
  const report = await host.replay(source, { manifest: flags.manifest, policy: flags.policy });
  reportProblems(report.warnings);
  await printResult(flags, report, () => describe(report, flags));
  return report.matches ? exitCodes.done : exitCodes.failed;
}

function describe({ runId, status, difference, decisions }: ReplayReport, { policy }: Flags): string {
  const extent = status === "completed" ? "" : `, as far as its record goes (it is ${status})`;
  const summary = difference
    ? `Run ${runId} does not replay (- recorded, + now).\n${difference.message}\n${indent(difference.diff)}`
    : `Run ${runId} replays as recorded${extent}.`;
  if (policy === undefined) return summary;

  if (decisions.length === 0) return `${summary}\n${policy} would have decided every call the same way.`;
  const count = decisions.length === 1 ? "1 call" : `${decisions.length} calls`;
  const calls = indent(decisions.map(({ message }) => message).join("\n"));
  return `${summary}\n${policy} would have decided ${count} differently:\n${calls}`;
}
