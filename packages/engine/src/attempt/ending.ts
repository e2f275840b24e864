// How an attempt's outcome becomes its last record, and the run's stored state.
import type { EventOf, Json, RunState, Wake } from "@reins/core";
import { errorInfo, Halt, isSuspension } from "../context/halt.ts";
import type { Ledger } from "../journal/ledger.ts";
import type { BodyOf, Definition } from "../journal/record.ts";

type EndingType = "run.completed" | "run.failed" | "run.suspended" | "run.cancelled";
export type Ending = EventOf<EndingType>;
type EndingBody = BodyOf<EndingType>;

/** `endedEarly` says why a dry run could not go on. */
export function completedEnding(definition: Definition, ledger: Ledger, output: Json, endedEarly?: string): EndingBody {
  const report = { dryRun: true, ...ledger.planned, ...(endedEarly ? { endedEarly } : { output }) };
  return { type: "run.completed", output: definition.dryRun ? report : output, usage: ledger.usage };
}

/** Why the attempt stopped. An abort outranks what the work threw, except that an interruption hides no failure. */
export function reasonFor(thrown: unknown, signal: AbortSignal): unknown {
  if (!signal.aborted) return thrown;
  if (isSuspension(signal.reason) && !isSuspension(thrown)) return thrown;
  return signal.reason;
}

/** Throws if the store has failed, since no ending can be recorded then. */
export function stoppedEnding(definition: Definition, ledger: Ledger, error: unknown): EndingBody {
  const { usage } = ledger;
  if (!(error instanceof Halt)) return { type: "run.failed", error: errorInfo(error, "RUN_FAILED"), usage };
  switch (error.cause.type) {
    case "suspended":
      return { type: "run.suspended", ...error.cause.suspension, usage };
    case "dry-run-ended":
      return completedEnding(definition, ledger, null, error.cause.message);
    case "fatal":
      return { type: "run.failed", error: errorInfo(error.cause.error, "RUN_FAILED"), usage };
    case "cancelled":
      return { type: "run.cancelled", by: error.cause.by, continuedBy: error.cause.continuedBy, usage };
    case "store-failed":
      throw error.cause.error;
  }
}

const finalStatus = { "run.completed": "completed", "run.failed": "failed", "run.cancelled": "cancelled" } as const;

/** `awaited` is what the waits that the attempt reached are waiting for. */
export function stateAfter(ending: EndingBody, awaited: Wake): Omit<RunState, "pending"> {
  const { usage } = ending;
  if (ending.type !== "run.suspended") return { status: finalStatus[ending.type], usage };
  const { reason, message, until } = ending;
  return { status: "suspended", suspension: { reason, message, until }, usage, wake: wakeOf(ending, awaited) };
}

function wakeOf({ reason, until }: BodyOf<"run.suspended">, awaited: Wake): Wake {
  if (reason === "interrupted") return { ...awaited, at: 0 };
  if (until === undefined) return awaited;
  return { ...awaited, at: Math.min(Date.parse(until), awaited.at ?? Infinity) };
}

export function eitherOf(wake: Wake, other: Wake | undefined): Wake {
  if (!other) return wake;
  const at = Math.min(wake.at ?? Infinity, other.at ?? Infinity);
  return { ...(at < Infinity && { at }), keys: [...wake.keys, ...other.keys] };
}
