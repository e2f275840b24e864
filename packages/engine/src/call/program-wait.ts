import type { ErrorInfo, JsonObject } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { errorInfo } from "../context/halt.ts";
import { awaitTimeOrSignal } from "../context/timers-and-signals.ts";
import { keys } from "../journal/keys.ts";
import { parseWait, type WaitRequest } from "../language/time.ts";
import { noteLiteralMarks } from "./redaction.ts";
import type { CallOutcome } from "./toolset.ts";

/** A program's `sleep` or `waitFor`. Its result is recorded under `keys.wait`, below the frame's key. */
export async function programWait(frame: Frame, fields: JsonObject): Promise<CallOutcome> {
  let request: WaitRequest;
  try {
    request = parseWait(fields);
  } catch (thrown) {
    const error: ErrorInfo = { ...errorInfo(thrown, ""), code: "INVALID_ARGUMENTS" };
    // Recorded, since the journal's order is the order in which the program gets its results.
    await frame.scope.child(keys.wait).value(() => null);
    return { error };
  }
  const { output } = await awaitTimeOrSignal(frame, request);
  noteLiteralMarks(frame.run, output);
  return { output };
}
