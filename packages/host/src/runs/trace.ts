import type { RunEvent } from "@reins/core";
import type { ToolTrace, TracedApproval, TracedCall, TracedWait } from "../api/trace.ts";
import { withoutUndefined } from "../without-undefined.ts";

/** Folds a run's events into a tree of its tool calls. */
export async function traceOf(runId: string, events: AsyncIterable<RunEvent>): Promise<ToolTrace> {
  const trace: ToolTrace = { runId, calls: [], approvals: [] };
  /** The latest call at each path. A step that is retried uses the same paths again. */
  const calls = new Map<string, TracedCall>();
  const approvals = new Map<string, TracedApproval>();
  const waits = new Map<string, TracedWait>();

  function enclosingCall(path: string): TracedCall | undefined {
    const slash = path.lastIndexOf("/");
    if (slash < 0) return undefined;
    const parentPath = path.slice(0, slash);
    return calls.get(parentPath) ?? enclosingCall(parentPath);
  }

  for await (const event of events) {
    const { path = "", stepId, time } = event;
    const call = calls.get(path);
    if (event.type === "tool.proposed") {
      const proposed: TracedCall = {
        path,
        ...(stepId && { stepId }),
        tool: event.tool,
        input: event.input,
        status: "proposed",
        proposedAt: time,
        decisions: [],
        approvals: [],
        calls: [],
      };
      const parent = enclosingCall(path) ?? trace;
      parent.calls.push(proposed);
      calls.set(path, proposed);
    } else if (event.type === "approval.requested" && !approvals.has(event.approval.id)) {
      const parent = call ?? trace;
      parent.approvals.push(event.approval);
      approvals.set(event.approval.id, event.approval);
    } else if (event.type === "approval.resolved") {
      const { approved, by, note, response, timedOut, respondedAt } = event;
      const approval = approvals.get(event.approval.id);
      if (approval)
        Object.assign(approval, { answer: withoutUndefined({ approved, by, note, response, timedOut, respondedAt }) });
    } else if (event.type === "wait.started") {
      const parent = enclosingCall(path) ?? trace;
      const wait = { ...event.wait, path };
      parent.waits ??= [];
      parent.waits.push(wait);
      waits.set(wait.id, wait);
    } else if (event.type === "wait.ended") {
      const { output, timedOut } = event;
      Object.assign(waits.get(event.wait.id) ?? {}, withoutUndefined({ endedAt: time, output, timedOut }));
    } else if (event.type === "task.moved") {
      const { from, to, reason } = event;
      trace.moves ??= [];
      trace.moves.push({ path, from, to, reason, time, afterCalls: trace.calls.length });
    } else if (call) {
      updateCall(call, event);
    }
  }
  return trace;
}

function updateCall(call: TracedCall, event: RunEvent): void {
  if (event.type === "authority.decided") {
    const { decision, rule, reason, constraints } = event;
    call.decisions.push({ decision, rule, reason, ...(constraints && { constraints }) });
    if (event.labels) call.labels = event.labels;
  } else if (event.type === "network.decided") {
    const { host, decision, rule, reason } = event;
    call.connections = [...(call.connections ?? []), { host, decision, rule, reason }];
  } else if (event.type === "tool.started") {
    call.status = "started";
  } else if (event.type === "tool.completed") {
    const { output, error, logs, dryRun, time, labels } = event;
    call.status = error ? "failed" : "completed";
    Object.assign(call, withoutUndefined({ output, error, logs, dryRun, resultLabels: labels, endedAt: time }));
  }
}
