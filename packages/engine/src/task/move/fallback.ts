// Chooses where a task goes when its model cannot answer, by the operator's `fallback` lists.
import { type EventOf, messageOf, ReinsError } from "@reins/core";
import type { Frame } from "../../context/frame.ts";
import { noticeOnce } from "../../context/notices.ts";
import type { MoveServices, Target } from "../../context/services.ts";
import { LongRateLimit } from "../retries.ts";
import { homeOf, type Route } from "./route.ts";
import { type AsWritten, mayRunOn, modelAt } from "./target.ts";

export interface Move {
  target: Target;
  reason: EventOf<"task.moved">["reason"];
  message?: string;
}

/** Errors that come once the retries are used up. A refused key or request is a mistake to mend, and is not here. */
const reasons: Record<string, Move["reason"]> = {
  RATE_LIMITED: "rate-limit",
  MODEL_CREDIT: "no-credit",
  MODEL_UNAVAILABLE: "outage",
  MODEL_STALLED: "outage",
};

/** Gives the move that follows a failure, or throws what stops the task. `turns` is how many the task has had. */
export type Fallback = (error: unknown, turns: number) => Promise<Move>;

function identityOf(moves: MoveServices, written: AsWritten, target: Target): string {
  return `${target.runtime} ${moves.modelName(target.runtime, modelAt(written, target))}`;
}

/**
 * A target that has failed is tried again only when its rate limit has ended and the task has got further since. So
 * lists that name each other cannot send a task round for ever.
 */
export function createFallback(frame: Frame, route: Route): Fallback {
  const { clock, moves } = frame.run.services;
  const { written } = route;
  const failures = new Map<string, { limit?: LongRateLimit; turns: number }>();

  function isWorthTrying(target: Target, turns: number): boolean {
    const failure = failures.get(identityOf(moves, written, target));
    if (!failure) return true;
    return failure.limit !== undefined && failure.limit.endsAt <= clock.now() && turns > failure.turns;
  }

  function warnOfSkipped(runtime: string): void {
    const why = `The Expert "${written.expert?.key}" does not declare ${runtime}`;
    noticeOnce(frame, "warning", `${why}, so it does not fall back to it.`);
  }

  return async (error, turns) => {
    // In a comparison, another runtime's work would be put down to this one.
    const mayMove = !frame.run.oracle && !frame.signal.aborted && !frame.run.definition.comparison;
    const cause = mayMove ? causeOf(frame, error) : undefined;
    if (!cause) throw error;
    const limit = error instanceof LongRateLimit ? error : undefined;
    failures.set(identityOf(moves, written, route.latest), { limit, turns });

    for (const target of await fallbacksFrom(moves, written, homeOf(route), warnOfSkipped)) {
      if (isWorthTrying(target, turns) && (await isUsable(frame, route, target))) return { ...cause, target };
    }
    const limits = [...failures.values()].flatMap((failure) => failure.limit ?? []);
    throw limits.sort((a, b) => a.endsAt - b.endsAt)[0] ?? error;
  };
}

function causeOf({ depth }: Frame, error: unknown): Omit<Move, "target"> | undefined {
  // A delegate's limit passes through its parent, whose own model is fine.
  if (error instanceof LongRateLimit) {
    return error.depth === depth ? { reason: "rate-limit", message: error.summary } : undefined;
  }
  if (!ReinsError.is(error)) return undefined;
  const reason = Object.hasOwn(reasons, error.code) ? reasons[error.code] : undefined;
  return reason && { reason, message: error.message };
}

/** `home`, then the names in its lists, then those in theirs. `skipped` hears of a runtime that the Expert lacks. */
export async function fallbacksFrom(
  moves: MoveServices,
  written: AsWritten,
  home: Target,
  skipped?: (runtime: string) => void,
): Promise<Target[]> {
  const found = new Map([[identityOf(moves, written, home), home]]);
  // The loop also visits the entries that it adds.
  for (const from of found.values()) {
    for (const target of await moves.fallbacks(from.runtime, modelAt(written, from))) {
      const identity = identityOf(moves, written, target);
      if (!mayRunOn(written, target.runtime)) skipped?.(target.runtime);
      else if (!found.has(identity)) found.set(identity, target);
    }
  }
  return [...found.values()];
}

async function isUsable(frame: Frame, { written }: Route, target: Target): Promise<boolean> {
  try {
    await frame.run.services.moves.check(target.runtime, modelAt(written, target));
    return true;
  } catch (error) {
    const name = target.model ?? target.runtime;
    noticeOnce(frame, "warning", `The fallback ${name} cannot be used. ${messageOf(error)}`);
    return false;
  }
}
