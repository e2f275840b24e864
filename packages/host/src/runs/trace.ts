import type { RunEvent } from "@reins/core";
import type { ToolTrace, TracedApproval, TracedCall } from "../api/trace.ts";
import { withoutUndefined } from "../without-undefined.ts";

export async function traceOf(runId: string, events: AsyncIterable<RunEvent>): Promise<ToolTrace> {
  const trace: ToolTrace = { runId, calls: [], approvals: [] };
  /** The latest at each path: a step that is tried again uses its paths again. */
  const calls = new Map<string, TracedCall>();
  const approvals = new Map<string, TracedApproval>();

  function enclosing(path: string): TracedCall | undefined {
    const cut = path.lastIndexOf("/");
    return cut < 0 ? undefined : (calls.get(path.slice(0, cut)) ?? enclosing(path.slice(0, cut)));
  }

  for await (const event of events) {
    const { path = "", stepId, time } = event;
    const call = calls.get(path);
    if (event.type === "tool.proposed") {
      const proposed: TracedCall = {
        ...{ path, ...(stepId && { stepId }), tool: event.tool, input: event.input, status: "proposed" },
        ...{ proposedAt: time, decisions: [], approvals: [], calls: [] },
      };
      (enclosing(path) ?? trace).calls.push(proposed);
      calls.set(path, proposed);
    } else if (event.type === "approval.requested" && !approvals.has(event.approval.id)) {
      approvals.set(event.approval.id, event.approval);
      (call ?? trace).approvals.push(event.approval);
    } else if (event.type === "approval.resolved") {
      const { approval, approved, by, note, response, respondedAt } = event;
      Object.assign(approvals.get(approval.id) ?? {}, {
        answer: withoutUndefined({ approved, by, note, response, respondedAt }),
      });
    } else if (call && event.type === "authority.decided") {
      const { decision, rule, reason, constraints } = event;
      call.decisions.push({ decision, rule, reason, ...(constraints && { constraints }) });
    } else if (call && event.type === "tool.started") {
      call.status = "started";
    } else if (call && event.type === "tool.completed") {
      const { output, error, logs, dryRun } = event;
      call.status = error ? "failed" : "completed";
      Object.assign(call, withoutUndefined({ output, error, logs, dryRun, endedAt: time }));
    }
  }
  return trace;
}
