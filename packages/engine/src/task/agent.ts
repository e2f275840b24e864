// The Actions and the output check of an Expert that was defined in code. A replay has only their record.
import type { Expert, Json, Tool } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { recordHostTools, recordHostValue } from "../context/host-values.ts";
import type { AgentCode } from "../context/services.ts";
import { digestOf } from "../journal/digest.ts";

async function codeOf({ run }: Frame, expert: Expert): Promise<AgentCode | undefined> {
  return run.oracle ? undefined : run.services.calls.agent?.(expert);
}

export async function agentTools(frame: Frame, expert: Expert): Promise<Tool[]> {
  const code = await codeOf(frame, expert);
  return recordHostTools(frame, { agent: expert.key }, code?.tools ?? []);
}

export async function checkAgentOutput(
  frame: Frame,
  expert: Expert,
  value: Json,
): Promise<{ value: Json } | { wrong: string }> {
  const code = await codeOf(frame, expert);
  const found = (await code?.checkOutput(value)) ?? null;
  const wrong = recordHostValue(frame, `output:${digestOf([expert.key, value])}`, found);
  return wrong === null ? { value } : { wrong };
}
