import { relative, sep } from "node:path";
import type { Approval, CallFacts, Decision } from "@reins/core";
import { awaitAnswer, type Question, questionKey } from "../context/approval.ts";
import type { Frame } from "../context/frame.ts";
import type { BodyOf } from "../journal/record.ts";
import type { Labels } from "../labels/sets.ts";
import { detailsOf } from "./approval-details.ts";
import type { Authorized } from "./invoke.ts";
import type { AnyTool } from "./toolset.ts";

/** An approval that was given for something that has changed since. */
export interface Outdated {
  id: string;
  /** Completes "It is asked again, since …". */
  change: string;
}

interface Asking {
  name: string;
  reason: string;
  /** The `ask` that decides whether a grant can be offered. */
  asked: Decision;
  outdated: Outdated | undefined;
  /** The labels that it asks about, if it does. */
  flow: Labels | undefined;
}

/** Gives the answer to the latest question about this call. If that one is outdated, it asks a new one. */
export function askApproval(
  frame: Frame,
  tool: AnyTool,
  authorized: Authorized,
  { name, reason, asked, outdated, flow }: Asking,
): Promise<BodyOf<"approval.resolved">> {
  const { input } = authorized.call;
  const facts = portableFacts(frame, authorized.call.facts);
  const subject = flow ? { facts, flow } : facts;
  const numbered = (count: number): Question => ({
    kind: "tool",
    tool: name,
    input,
    reason: outdated ? `It is asked again, since ${outdated.change} after it was shown. ${reason}` : reason,
    binding: count === 0 ? subject : [subject, count],
    details: async () => ({
      ...(await detailsOf(frame, tool, authorized)),
      grantable: await grantableOf(frame, authorized, asked),
      labels: flow,
    }),
  });
  const askedAs = (count: number): string | undefined => {
    const body = frame.scope.slot.children?.get(questionKey(numbered(count)))?.intent?.body;
    return body?.type === "approval.requested" ? body.approval.id : undefined;
  };
  // Only the latest question counts: if the file changes back, an old approval must not outweigh a later refusal.
  let count = 0;
  while (askedAs(count + 1)) count++;
  if (outdated && askedAs(count) === outdated.id) count++;
  return awaitAnswer(frame, numbered(count));
}

async function grantableOf(frame: Frame, { call }: Authorized, asked: Decision): Promise<Approval["grantable"]> {
  const folder = frame.workspace.place?.workspace;
  return folder === undefined ? undefined : frame.run.services.calls.grantable?.(call, asked, folder);
}

/** A worktree may be made again at another path, or on another machine. An approval given in it still holds there. */
function portableFacts({ workspace }: Frame, facts: CallFacts): CallFacts {
  const folder = workspace.place?.workspace;
  if (!workspace.isWorktree || folder === undefined || !facts.paths) return facts;
  const portable = (path: string): string => (path.startsWith(folder + sep) ? relative(folder, path) : path);
  const paths = facts.paths.map(({ path, real, access }) => ({ path: portable(path), real: portable(real), access }));
  return { ...facts, paths };
}
