import type { Suspension } from "@reins/core";
import type { Body } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { Frame } from "./frame.ts";
import { suspend } from "./halt.ts";

/** What ends a wait, and what to do while that has not come. */
export interface Wait<Result extends Body> {
  /** Looks in the run's inbox, and gives the wait's result if it is there. */
  result(): Result | undefined;
  /** Waits in this process for as long as that is of use, such as while a prompt is open at a terminal. */
  waitInProcess?(): Promise<void>;
  /** Why the run is suspended if there is still no result. */
  suspension: Suspension;
}

/**
 * The one way in which a run waits for something outside it. A wait is an effect named `name`, below the frame's key.
 * `begin` is called by each attempt that gets here before there is a result, and records the wait's start.
 */
export function waitFor<Result extends Body>(
  frame: Frame,
  name: string,
  begin: (scope: Scope) => Promise<Wait<Result>>,
): Promise<Result> {
  const scope = frame.scope.child(name);
  return scope.effect(async () => {
    const { result, waitInProcess, suspension } = await begin(scope);
    if (waitInProcess && !result()) await (frame.pauseTimeouts ? frame.pauseTimeouts(waitInProcess) : waitInProcess());

    const ended = result();
    if (ended) return ended;
    throw suspend(suspension.reason, suspension.message, suspension.until);
  });
}
