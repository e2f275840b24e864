import type { Suspension } from "@reins/core";
import { digestOf } from "../journal/digest.ts";
import type { Body } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { Frame } from "./frame.ts";
import { suspend } from "./halt.ts";

/** What ends a wait, and what to do while that has not come. */
export interface Wait<Result extends Body> {
  /** Looks in the run's inbox, and gives the wait's result if it is there. A result that it gives is recorded. */
  result(): Result | Promise<Result> | undefined;
  /** The key of the inbox under which the result would come. A message there wakes the run. */
  inboxKey?(): string;
  /** From `at` on, a wait that has no result gets this one's. */
  deadline?: { at: number; result(): Promise<Result> };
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
    const { services, alarm, definition } = frame.run;
    const { result, inboxKey, deadline, waitInProcess, suspension } = await begin(scope);
    const isOverdue = (): boolean => deadline !== undefined && deadline.at <= services.clock.now();

    let ended = result();
    if (!ended && waitInProcess && !isOverdue()) {
      await (frame.pauseTimeouts ? frame.pauseTimeouts(waitInProcess) : waitInProcess());
      ended = result();
    }
    if (ended) return ended;
    if (deadline && isOverdue()) return deadline.result();

    // Only its client can continue an open run.
    if (!definition.open) alarm.set(frame.scope.key, { key: inboxKey?.(), at: deadline?.at });
    throw suspend(suspension.reason, suspension.message, suspension.until);
  });
}

/** The same for every attempt. It starts with the run's id and a dot. */
export function idOfWait({ run }: Frame, scope: Scope): string {
  return `${run.id}.${digestOf(scope.key).slice(0, 10)}`;
}
