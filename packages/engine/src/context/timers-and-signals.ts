import type { Wait } from "@reins/core";
import { keys } from "../journal/keys.ts";
import { takeSignal } from "../journal/ledger.ts";
import type { BodyOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { WaitRequest } from "../language/time.ts";
import type { Frame, RunContext } from "./frame.ts";
import { Halt } from "./halt.ts";
import { signalKey } from "./inbox.ts";
import { hold } from "./labels.ts";
import { idOfWait, type Wait as WaitDefinition, waitFor } from "./wait.ts";

type Ended = BodyOf<"wait.ended">;

/** For each attempt, the waits that have ended in this turn of the event loop and are not yet recorded. */
const justEnded = new WeakMap<RunContext, { time: number; record(): void }[]>();

/** Gives the end of a timer or of a wait for a signal at this frame's key, or suspends the run until then. */
export async function awaitTimeOrSignal(frame: Frame, request: WaitRequest): Promise<Ended> {
  const { run } = frame;
  run.oracle?.input(frame.scope.child(keys.wait), request);
  if (run.definition.dryRun && request.signal !== undefined) {
    const message = `The signal "${request.signal}" cannot be made up.`;
    throw new Halt({ type: "dry-run-ended", message });
  }
  const ended = await waitFor<Ended>(frame, keys.wait, async (scope) => {
    const wait = run.journal.ledger.waits.get(frame.scope.key) ?? begin(frame, scope, request);
    return wait.signal === undefined ? timer(frame, wait) : signalWait(run, wait, wait.signal);
  });
  // Whoever sends a signal often passes on what an outsider wrote, as with a trigger's payload.
  if (ended.received && ended.output !== null) {
    hold(frame, [{ label: "untrusted", source: `the signal ${ended.wait.signal}`, path: frame.scope.path, via: [] }]);
  }
  return ended;
}

/** The deadline is worked out here, once. Every later attempt reads it from this record. */
function begin(frame: Frame, scope: Scope, { signal, afterMs, until }: WaitRequest): Wait {
  const deadline = afterMs === undefined ? until : frame.run.services.clock.now() + afterMs;
  const wait: Wait = {
    id: idOfWait(frame, scope),
    stepId: scope.ids.stepId,
    signal,
    until: deadline === undefined ? undefined : new Date(deadline).toISOString(),
  };
  return scope.begin({ type: "wait.started", wait }, "retry").wait;
}

function timer({ run, signal }: Frame, wait: Wait): WaitDefinition<Ended> {
  const { clock, limits } = run.services;
  const at = Date.parse(wait.until ?? "");
  const end = (): Promise<Ended> => inOrderOfTime(run, at, { type: "wait.ended", wait, output: null });
  return {
    result: () => (run.definition.dryRun ? end() : undefined),
    deadline: { at, result: end },
    waitInProcess: at - clock.now() <= limits.maxSleepMs ? () => run.alarm.sleepUntil(at, signal) : undefined,
    suspension: { reason: "timer", message: `Waiting until ${wait.until}.`, until: wait.until },
  };
}

/** Takes the oldest signal of the name that no other wait has taken. One that was sent too late is left for the next. */
function signalWait(run: RunContext, wait: Wait, name: string): WaitDefinition<Ended> {
  const { inbox } = run;
  const { ledger } = run.journal;
  const at = wait.until === undefined ? Infinity : Date.parse(wait.until);

  /** A crash can leave a gap, where one branch's signal was recorded and an earlier one was not. */
  function nextNumber(): number {
    const taken = ledger.signalsTaken.get(name);
    let number = 0;
    while (taken?.has(number)) number++;
    return number;
  }

  function take(): Promise<Ended> | undefined {
    const number = nextNumber();
    const sent = inbox.signal(name, number);
    if (!sent || Date.parse(sent.sentAt) >= at) return undefined;
    // Counted before it is recorded, so that a wait in another branch cannot take it too.
    takeSignal(ledger, name, number);
    const { data, ...envelope } = sent;
    const ended: Ended = { type: "wait.ended", wait, output: data, received: { number, ...envelope } };
    return inOrderOfTime(run, Date.parse(sent.sentAt), ended);
  }

  async function timeOut(): Promise<Ended> {
    if (inbox.readAt() < at) await inbox.refresh();
    return take() ?? inOrderOfTime(run, at, { type: "wait.ended", wait, output: { timedOut: true }, timedOut: true });
  }

  const message = `Waiting for the signal "${name}"${wait.until ? `, until ${wait.until}` : ""}.`;
  return {
    result: take,
    inboxKey: () => signalKey(name, nextNumber()),
    deadline: at < Infinity ? { at, result: timeOut } : undefined,
    suspension: { reason: "signal", message, until: wait.until },
  };
}

/**
 * A run that is resumed late may find several waits over. They are recorded in the order in which they ended, so that a
 * program's `Promise.race` has the winner that it would have had on time.
 */
function inOrderOfTime(run: RunContext, time: number, ended: Ended): Promise<Ended> {
  const batch = justEnded.get(run) ?? [];
  if (batch.length === 0) {
    justEnded.set(run, batch);
    setImmediate(async () => {
      justEnded.delete(run);
      for (const { record } of batch.sort((a, b) => a.time - b.time)) {
        record();
        // Each must reach the journal before the next sets out.
        if (batch.length > 1) await new Promise(setImmediate);
      }
    });
  }
  return new Promise((resolve) => batch.push({ time, record: () => resolve(ended) }));
}
