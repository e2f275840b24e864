import type { Json } from "@reins/core";
import { answer } from "../answer.ts";
import type { Invocation } from "../table.ts";

export default function approve(invocation: Invocation): Promise<number> {
  const { response } = invocation.flags;
  return answer(invocation, "approve", response === undefined ? undefined : jsonOrText(response));
}

function jsonOrText(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
