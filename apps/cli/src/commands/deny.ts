import { answer } from "../answer.ts";
import type { Invocation } from "../table.ts";

export default function deny(invocation: Invocation): Promise<number> {
  return answer(invocation, "deny");
}
