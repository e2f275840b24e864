import type { Json, PromptStep } from "@reins/core";
import type { Frame } from "../../context/frame.ts";
import { noticeOnce } from "../../context/notices.ts";
import type { Target } from "../../context/services.ts";
import { keys } from "../../journal/keys.ts";
import { recordedMoveRequests } from "../../journal/moves.ts";
import type { MoveRequest } from "../../journal/record.ts";
import { type AsWritten, appliesTo, mayRunOn, targetAfter } from "./target.ts";

interface NumberedRequest {
  request: MoveRequest;
  /** Its place in the journal. Those that a fork took over come before every record. */
  position: number;
}

/** Where one task runs, over all its rounds. */
export interface Route {
  written: AsWritten;
  /** The operator's requests that concern this task. */
  requests: NumberedRequest[];
  /** Where the current round begins. */
  start: Target;
  /** Where the task was last put, which is ahead of `start` while a round that has moved is gone through again. */
  latest: Target;
  /** The journal position at which it was put there. */
  since: number;
  hasMoved: boolean;
}

type Spec = AsWritten & { step?: PromptStep; parent?: Route };

/** The start is recorded if it is not the definition's own, so that a resume and a replay begin at the same one. */
export function routeOf(frame: Frame, spec: Spec): Route {
  const { runtime, model, expert } = spec;
  const written = { runtime, model, expert };
  const requests = spec.parent?.requests ?? requestsFor(frame, spec.step);
  for (const { request } of requests) {
    if (request.runtime === undefined || mayRunOn(written, request.runtime)) continue;
    noticeOnce(
      frame,
      "warning",
      `The Expert "${expert?.key}" does not declare ${request.runtime}, so it is not moved.`,
    );
  }
  const start = recordedStart(frame, written) ?? chooseStart(frame, written, requests, spec.parent);
  const since = frame.scope.peek(keys.placed)?.position ?? frame.scope.peek(keys.task)?.position ?? Infinity;
  return { written, requests, start, latest: start, since, hasMoved: false };
}

/** Where the operator wants the task, whatever fallbacks it has taken. */
export function homeOf({ written, requests }: Pick<Route, "written" | "requests">): Target {
  const wanted = requests.map(({ request }) => request);
  return targetAfter(written, { runtime: written.runtime }, wanted);
}

/** Where the requests send the task that have come since it was last put somewhere. */
export function requestedTarget({ written, requests, latest, since }: Route): Target {
  const newer = requests.filter(({ position }) => position > since).map(({ request }) => request);
  return targetAfter(written, latest, newer);
}

function requestsFor({ run }: Frame, step: PromptStep | undefined): NumberedRequest[] {
  const inherited = (run.definition.moves ?? []).map((request) => ({ request, position: -1 }));
  const all = [...inherited, ...recordedMoveRequests(run.root.slot)];
  return all.filter(({ request }) => appliesTo(request, step?.runtime));
}

function recordedStart({ run, scope }: Frame, { runtime }: AsWritten): Target | undefined {
  const placed = scope.recorded(keys.placed);
  if (placed?.type === "value") return placed.value as Target;
  return run.oracle || scope.peek(keys.task) ? { runtime } : undefined;
}

function chooseStart({ scope }: Frame, written: AsWritten, requests: NumberedRequest[], parent?: Route): Target {
  const home = homeOf({ written, requests });
  const start = parent ? targetAfter(written, home, fallbackOfParent(parent, written)) : home;
  if (start.runtime !== written.runtime || start.model !== undefined) {
    scope.child(keys.placed).mark({ type: "value", value: start as Json });
  }
  return start;
}

/** A delegate begins where its parent has fallen back to, but keeps a model that is its own. */
function fallbackOfParent(parent: Route, delegate: AsWritten): MoveRequest[] {
  const { runtime, model } = parent.latest;
  const sharesModel = delegate.model === parent.written.model;
  const home = homeOf(parent);
  if (runtime === home.runtime && model === home.model) return [];
  return [{ runtime, model: sharesModel ? model : undefined }];
}
