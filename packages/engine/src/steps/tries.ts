import { type Json, type JsonObject, ReinsError, type Step } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { errorFrom, errorInfo, Halt } from "../context/halt.ts";
import { needsNewRun } from "../context/hints.ts";
import { hold } from "../context/labels.ts";
import { backoff, sleep, withDeadline } from "../context/timing.ts";
import { keys } from "../journal/keys.ts";
import type { BodyOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { Entry } from "../journal/tree.ts";
import type { Labels } from "../labels/sets.ts";
import { kindOf } from "../language/kinds.ts";
import type { VariableLabels } from "../language/variables.ts";
import { labelsOfFailure, withTryLabels } from "./labels.ts";
import { planNextTry } from "./next-try.ts";

export interface Produced {
  output: Json;
  variables?: JsonObject;
  /** Those of the output, if it need not have all that the step holds. */
  labels?: Labels;
  variableLabels?: VariableLabels;
}

/** Applies a step's `timeoutMs`, `retry` and `onError`. Each failure is recorded, so a resume counts on from it. */
export async function withTries(
  frame: Frame,
  step: Step,
  perform: (frame: Frame, abandoned: Scope | undefined) => Promise<Produced>,
): Promise<BodyOf<"step.completed" | "step.failed">> {
  const retry = typeof step.retry === "object" ? step.retry : { attempts: step.retry ?? 0, delayMs: undefined };
  const { oracle } = frame.run;
  let current = frame;
  let retried = 0;
  /** The scope of the latest try that was given up for one from scratch. */
  let abandoned: Scope | undefined;
  const work = (attempt: Frame): Promise<Produced> => perform(attempt, abandoned);
  for (let count = 0; ; count++) {
    const name = keys.failure(count);
    if (!frame.scope.peek(name)) {
      current = withTryLabels(frame, current);
      try {
        const tried = oracle ? oracle.runTry(frame.scope, count, () => work(current)) : timed(current, step, work);
        return { type: "step.completed", ...(await tried) };
      } catch (thrown) {
        // What aborted the signal belongs to a step above this one, or to the run.
        if (thrown instanceof Halt || frame.signal.aborted) throw noteFatal(frame, thrown);
        const error = errorInfo(thrown, "STEP_FAILED");
        const delayMs = backoff(retry.delayMs ?? 250, retried + 1);
        const failure = frame.scope.child(name);
        const cause = { error, labels: labelsOfFailure(frame, current, count) };
        if (retried < retry.attempts) failure.mark({ type: "step.retrying", attempt: retried + 2, delayMs, ...cause });
        else if (step.onError === "continue") return { type: "step.failed", ...cause, handled: true };
        else failure.mark({ type: "step.failed", ...cause });
      }
    }
    const { body, position, time } = frame.scope.peek(name) as Entry<BodyOf<"step.retrying" | "step.failed">>;
    if (body.type === "step.failed" && position >= frame.failuresBefore && !oracle?.wasRetried(frame.scope, count)) {
      hold(frame, body.labels);
      throw errorFrom(body.error);
    }
    if (body.type === "step.retrying") {
      // After a resume, only what is left of the delay is waited for.
      const wait = Math.min(body.delayMs, time + body.delayMs - frame.run.services.clock.now());
      if (wait > 0 && !oracle) await sleep(wait, frame.signal);
      retried++;
    } else {
      retried = 0;
    }
    const failed = current.scope;
    const endedRun = body.type === "step.failed" && position < frame.run.journal.ledger.lastFailure;
    const plan = (): boolean => planNextTry(frame, step, { scope: failed, error: body.error, endedRun });
    const fromScratch = await frame.scope.child(keys.afresh(count)).value(plan);
    if (fromScratch) abandoned = failed;
    const scope = fromScratch ? frame.scope.child(keys.try(count + 1)) : failed;
    current = { ...frame, scope, failuresBefore: Math.max(frame.failuresBefore, position) };
  }
}

/** A fatal error is recorded as the step's failure on its way out. Returns `thrown`. */
function noteFatal({ scope }: Frame, thrown: unknown): unknown {
  if (thrown instanceof Halt && thrown.cause.type === "fatal") {
    scope.note({ type: "step.failed", error: errorInfo(thrown.cause.error, "STEP_FAILED") });
  }
  return thrown;
}

function timed(frame: Frame, step: Step, work: (frame: Frame) => Promise<Produced>): Promise<Produced> {
  const ms = step.timeoutMs;
  if (ms === undefined || kindOf(step).ownsTimeout) return work(frame);
  const caution = (): string => (frame.scope.slot.wrote ? " A write that it began may have taken effect." : "");
  const error = (): ReinsError =>
    new ReinsError("STEP_TIMEOUT", `The step "${step.id}" took more than ${ms} ms.${caution()}`, {
      hint: needsNewRun("Raise its `timeoutMs`."),
    });
  return withDeadline(frame.signal, { ms, error }, (signal, pause) => {
    const pauseTimeouts: Frame["pauseTimeouts"] = (wait) => pause(() => frame.pauseTimeouts?.(wait) ?? wait());
    return work({ ...frame, signal, pauseTimeouts });
  });
}
