import { type Json, ReinsError, type Tool, type ToolInfo } from "@reins/core";
import { digestOf, recurringDigestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import type { Frame } from "./frame.ts";

export type ListedTool = ToolInfo & { offered: boolean };

/**
 * Records a value that the host supplies to each attempt, and returns it. In a replay, returns the recorded value instead.
 * It is recorded once at the run's root, and again at this frame only if its `identity` differs.
 */
export function recordHostValue<Value>(
  { run, scope }: Frame,
  name: string,
  value: Value,
  identity: unknown = value,
): Value {
  const key = keys.host(name);
  if (run.oracle) return (run.oracle.valueAt(scope.key, key) as Value | undefined) ?? value;
  const digest = recurringDigestOf(identity);
  const first = run.root.peek(key);
  const place = first ? scope : run.root;
  if (first?.digest !== digest && !place.peek(key)) {
    place.child(key).mark({ type: "value", value: value as Json }, digest);
  }
  return value;
}

/** What `recordHostValue` recorded for this frame, if anything. It must be too small for a blob. */
export function recordedHostValue({ run, scope }: Frame, name: string): Json | undefined {
  const key = keys.host(name);
  if (run.oracle) return run.oracle.valueAt(scope.key, key);
  const body = (scope.peek(key) ?? run.root.peek(key))?.body;
  return body?.type === "value" ? body.value : undefined;
}

const digests = new WeakMap<Tool, string>();

function infoOf(tool: Tool): ToolInfo {
  const { id, name, description, inputSchema, outputSchema, source, realm, kind, risk, irreversible, recovery } = tool;
  return { id, name, description, inputSchema, outputSchema, source, realm, kind, risk, irreversible, recovery };
}

/** Records the tools that the host gave for a request. In a replay, returns stubs of the recorded tools instead. */
export function recordHostTools(frame: Frame, request: unknown, tools: Tool[]): Tool[] {
  const { services, envelopes, oracle } = frame.run;
  const name = `tools:${recurringDigestOf(request)}`;
  // A replay sets the task up with the tools that it began with, whatever a later attempt found.
  if (!oracle && frame.scope.peek(keys.task) && frame.run.root.peek(keys.host(name))) return tools;
  const listed = tools.map(
    (tool): ListedTool => ({ ...infoOf(tool), offered: services.calls.offers(tool, envelopes) }),
  );
  const identity = tools.map((tool, index) => {
    if (!digests.has(tool)) digests.set(tool, digestOf(listed[index]));
    return `${digests.get(tool)}${listed[index]?.offered}`;
  });
  const recorded = recordHostValue(frame, name, listed, identity);
  return oracle ? recorded.map(replayStub) : tools;
}

export function replayStub(tool: ListedTool): Tool {
  return { ...tool, run: refuseLive };
}

export function refuseLive(): Promise<never> {
  return Promise.reject(new ReinsError("DIVERGED", "A replay makes no live call."));
}
