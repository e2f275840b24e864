import { answerApprovals } from "../answer-approvals.ts";
import type { Invocation } from "../invocation.ts";

export default function deny(invocation: Invocation): Promise<number> {
  return answerApprovals(invocation, "deny");
}
