import type { Json, WaitStep } from "@reins/core";
import { noteLiteralMarks } from "../call/redaction.ts";
import type { Frame } from "../context/frame.ts";
import { awaitTimeOrSignal } from "../context/timers-and-signals.ts";
import { waitFields } from "../language/check-wait.ts";
import { fillValue } from "../language/template.ts";
import { parseWait, type WaitFields } from "../language/time.ts";
import type { Variables } from "../language/variables.ts";

export async function runWait(frame: Frame, step: WaitStep, variables: Variables): Promise<Json> {
  const fields: WaitFields = {};
  for (const name of waitFields) {
    const value = step[name];
    if (value !== undefined) fields[name] = fillValue(value, variables);
  }
  const { output } = await awaitTimeOrSignal(frame, parseWait(fields));
  noteLiteralMarks(frame.run, output);
  return output;
}
