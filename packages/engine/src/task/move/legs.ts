// A round is one leg on each runtime or model that the task has been on. The first leg has the round's own key.

import { hasCode, type Json, type Message, type RuntimeName } from "@reins/core";
import { type Frame, within } from "../../context/frame.ts";
import { noticeOnce } from "../../context/notices.ts";
import type { Target } from "../../context/services.ts";
import { keys } from "../../journal/keys.ts";
import { bytesOf } from "../../journal/plain.ts";
import type { BodyOf } from "../../journal/record.ts";
import type { Scope } from "../../journal/scope.ts";
import { driveContinued } from "../continued.ts";
import { restoreHistory } from "../harness-history.ts";
import { driveReplayed, recallReplayed } from "../replayed.ts";
import type { Round, RoundResult, Unfinished } from "../round.ts";
import { turnLimit } from "../round.ts";
import { createFallback, type Fallback, type Move } from "./fallback.ts";
import { handOver, portable, shorten } from "./handover.ts";
import { type Route, requestedTarget } from "./route.ts";
import { modelAt } from "./target.ts";

/**
 * Runs a round to its answer. A leg that the task has left is only gone through again: its open calls are settled, no
 * model is asked, and its conversation goes to the next leg. `isLast` is false if a later round has begun.
 */
export async function driveRound(frame: Frame, route: Route, round: Round, isLast: boolean): Promise<RoundResult> {
  const targets = [route.start, ...recordedMoves(frame, route)];
  const scopeOf = (leg: number): Scope => (leg === 0 ? frame.scope : frame.scope.child(keys.leg(leg)));

  async function move(next: Move): Promise<void> {
    recordMove(frame, route, targets.length, next);
    targets.push(next.target);
    // Nothing may be sent to the new model before the move is durable.
    await frame.scope.flush();
  }

  const hasAnswer = scopeOf(targets.length - 1).peek(keys.answer) !== undefined;
  const requested = isLast && !hasAnswer ? await requestedMove(frame, route) : undefined;
  if (requested) await move(requested);

  const turnsBefore = round.used.turns;
  let { messages } = round.task;
  let fallback: Fallback | undefined;
  try {
    for (let index = 0; ; index++) {
      const at = index === 0 ? frame : within(frame, scopeOf(index));
      const maxTurns = round.task.maxTurns - (round.used.turns - turnsBefore);
      const earlierLegs = Array.from({ length: index }, (_, earlier) => scopeOf(earlier));
      const leg = legOf(frame, route, targets[index] as Target, {
        ...round,
        task: { ...round.task, messages, maxTurns },
        earlierLegs,
      });

      if (index === targets.length - 1) {
        const used = { ...round.used };
        try {
          return await runLeg(at, route, leg);
        } catch (error) {
          // The runtime knows only of the turns that were left for it.
          if (index > 0 && hasCode(error, "TURN_LIMIT")) throw turnLimit(round.task.maxTurns);
          fallback ??= createFallback(frame, route);
          await move(await fallback(error, round.used.turns));
          Object.assign(round.used, used);
        }
      }

      const past = await recallLeg(at, leg);
      // The model had answered before the move was asked for. Only a further round would notice the move.
      if ("text" in past) return { ...past, messages: portable(past.messages) };
      messages = handOver(past.messages);
    }
  } finally {
    route.start = route.latest;
  }
}

function legOf({ run }: Frame, { written }: Route, target: Target, round: Round): Round {
  const { runtime } = target;
  const model = modelAt(written, target);
  const { model: _earlier, ...task } = round.task;
  return { ...round, runtime, model, task: { ...task, ...run.services.tasks.harnessModel(model, runtime) } };
}

function recordedMoves({ scope }: Frame, route: Route): Target[] {
  const targets: Target[] = [];
  for (;;) {
    const name = keys.moved(targets.length + 1);
    const body = scope.recorded(name);
    if (body?.type !== "task.moved") return targets;
    route.latest = { runtime: body.runtime as RuntimeName, model: body.model };
    route.since = scope.peek(name)?.position ?? route.since;
    route.hasMoved = true;
    targets.push(route.latest);
  }
}

async function requestedMove(frame: Frame, route: Route): Promise<Move | undefined> {
  if (route.requests.length === 0 || frame.run.oracle) return undefined;
  const target = requestedTarget(route);
  const model = modelAt(route.written, target);
  if (target.runtime === route.latest.runtime && model === modelAt(route.written, route.latest)) return undefined;
  // The client that took the request may have other settings than this worker.
  await frame.run.services.moves.check(target.runtime, model);
  return { target, reason: "requested" };
}

function recordMove({ run, scope }: Frame, route: Route, leg: number, { target, reason, message }: Move): void {
  const { latest, written } = route;
  const nameOf = (named: Target): string =>
    latest.runtime === target.runtime
      ? run.services.moves.modelName(named.runtime, modelAt(written, named))
      : named.runtime;
  const event: BodyOf<"task.moved"> = {
    type: "task.moved",
    from: nameOf(latest),
    to: nameOf(target),
    reason,
    message,
    ...target,
  };
  const moved = scope.child(keys.moved(leg));
  moved.mark(event);
  route.latest = target;
  route.since = moved.slot.result?.position ?? route.since;
  route.hasMoved = true;
}

async function runLeg(frame: Frame, route: Route, leg: Round): Promise<RoundResult> {
  const { tasks } = frame.run.services;
  const runtime = await tasks.runtime(leg.runtime);
  if (runtime.durability === "replayed") return driveReplayed(frame, runtime, leg);

  const payer = await tasks.payer(leg.runtime);
  if (payer) noticeOnce(frame, "info", payer);
  const used = { ...leg.used };
  let { messages } = leg.task;
  for (;;) {
    try {
      return await driveContinued(frame, runtime, { ...leg, task: { ...leg.task, messages } });
    } catch (error) {
      // A harness's window is not known beforehand, and it may be smaller than that of the model before it.
      const shorter = route.hasMoved && hasCode(error, "CONTEXT_OVERFLOW") ? shorten(messages) : undefined;
      if (!shorter) throw error;
      const tokensOf = (all: Message[]): number => Math.ceil(bytesOf(all) / 4);
      frame.scope.note({
        type: "context.compacted",
        messages: shorter.filter((message, index) => bytesOf(message) < bytesOf(messages[index])).length,
        tokensBefore: tokensOf(messages),
        tokensAfter: tokensOf(shorter),
      });
      messages = shorter;
      Object.assign(leg.used, used);
    }
  }
}

/** The conversation of a leg that the task has left. It needs neither that leg's model nor its harness. */
async function recallLeg(frame: Frame, leg: Round): Promise<RoundResult | Unfinished> {
  const { run, scope } = frame;
  if (run.oracle || scope.children("turn[").length > 0) {
    const runtime = await run.services.tasks.runtime(leg.runtime);
    if (runtime.durability === "replayed") return recallReplayed(frame, runtime, leg);
  }

  run.oracle?.proposeAgain(scope);
  const { messages, turns, calls } = await restoreHistory(frame, leg);
  // A replay has a harness's calls, but not its replies or their order. So what the next leg is given is recorded.
  const record = scope.child(keys.handover);
  const isEmpty = run.oracle ? run.oracle.resultAt(record) === undefined : turns + messages.length === 0;
  if (isEmpty) return { messages: leg.task.messages };

  const past = await record.value(() => ({ messages: messages as Json, turns, calls }));
  leg.used.turns += past.turns;
  leg.used.calls += past.calls;
  return { messages: [...leg.task.messages, ...(past.messages as Message[])] };
}
