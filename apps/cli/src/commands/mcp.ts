import { serveMcp } from "@reins/server/mcp";
import { reportOutcome } from "../attempt/outcome.ts";
import { badInput, exitCodes, reportProblems } from "../errors.ts";
import { inDoubtFlag, portFlag } from "../flag-values.ts";
import { catchInterruption, onInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { describeApproval } from "../next-steps.ts";
import { printResult, printStderr } from "../output.ts";

export default async function mcp({ flags, openHost }: Invocation): Promise<number> {
  const port = portFlag(flags);
  if (port !== undefined && !flags.http) throw badInput("--port is for an HTTP server.", "Add --http.");
  const inDoubt = inDoubtFlag(flags);

  const interruption = catchInterruption();
  const startedAt = performance.now();
  const host = await openHost();
  const { run, http, closed } = await serveMcp(host, {
    runId: flags["run-id"],
    inDoubt,
    http: flags.http ? { port, token: process.env.REINS_TOKEN || undefined } : undefined,
  });

  // A failure to close is reported by `run.result()` below.
  onInterruption(interruption, () => run.close().catch(() => {}));

  reportProblems(run.warnings);
  printStderr(`Serving ${run.tools.length} tools over MCP as run ${run.id}.`);
  if (http) {
    await printResult(flags, { runId: run.id, ...http }, () => `${http.url}\nAuthorization: Bearer ${http.token}`);
  }
  for await (const event of run.events()) {
    if (event.type === "approval.requested") printStderr(`Approval ${describeApproval(event.approval)}`, "yellow");
    if (event.type === "notice") printStderr(`${event.level}: ${event.message}`);
  }

  await closed;
  const result = await run.result();
  const durationMs = performance.now() - startedAt;
  // Standard output belongs to the MCP client. With `json`, `reportOutcome` prints nothing there.
  const code = await reportOutcome({ ...flags, json: true }, { result, durationMs });
  // A run that is left waiting for its client is how this command normally ends.
  return code === exitCodes.suspended ? exitCodes.done : code;
}
