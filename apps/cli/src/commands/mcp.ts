import { serveMcp } from "@reins/server/mcp";
import { reportOutcome } from "../attempt/outcome.ts";
import { badInput, exitCodes, reportProblems } from "../errors.ts";
import { oneOf, wholeNumber } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import { describeApproval } from "../next-steps.ts";
import { printResult, tell } from "../output.ts";
import type { Invocation } from "../table.ts";

export default async function mcp({ flags, host }: Invocation): Promise<number> {
  const port = wholeNumber(flags, "port", 0);
  if (port !== undefined && !flags.http) throw badInput("--port is for an HTTP server.", "Add --http.");
  const choice = flags["in-doubt"];
  const inDoubt = choice === undefined ? undefined : oneOf("in-doubt", choice, ["retry", "skip", "fail"]);
  const interruption = catchInterruption();
  const startedAt = performance.now();
  const { run, http, closed } = await serveMcp(await host(), {
    ...{ runId: flags["run-id"], inDoubt },
    http: flags.http ? { port, token: process.env.REINS_TOKEN || undefined } : undefined,
  });
  const stop = (): void => void run.close().catch(() => {});
  if (interruption.aborted) stop();
  interruption.addEventListener("abort", stop);

  reportProblems(run.warnings);
  tell(`Serving ${run.tools.length} tools over MCP as run ${run.id}.`);
  if (http)
    await printResult(flags, { runId: run.id, ...http }, () => `${http.url}\nAuthorization: Bearer ${http.token}`);
  for await (const event of run.events()) {
    if (event.type === "approval.requested") tell(`Approval ${describeApproval(event.approval)}`, "yellow");
    if (event.type === "notice") tell(`${event.level}: ${event.message}`);
  }
  await closed;
  const result = await run.result();
  // Standard output is the client's, so the run's result is not printed.
  const code = await reportOutcome({ ...flags, json: true }, { result, ms: performance.now() - startedAt });
  return code === exitCodes.suspended ? exitCodes.done : code;
}
