import type { Json } from "@reins/core";
import { answerApprovals } from "../answer-approvals.ts";
import type { Invocation } from "../invocation.ts";

export default function approve(invocation: Invocation): Promise<number> {
  const { response } = invocation.flags;
  return answerApprovals(invocation, "approve", response === undefined ? undefined : jsonOrText(response));
}

function jsonOrText(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
