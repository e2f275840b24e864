import type { Json } from "@reins/core";
import { answerApprovals } from "../answer-approvals.ts";
import type { Invocation } from "../invocation.ts";

export default function approve(invocation: Invocation): Promise<number> {
  const { response: text } = invocation.flags;
  return answerApprovals(invocation, "approve", text === undefined ? undefined : { text, value: jsonOrText(text) });
}

function jsonOrText(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
