import type { Answer, CallFacts, Decision, Json, Label, Store, ToolInfo } from "@reins/core";
import { engineTool } from "../call/toolset.ts";
import { refuseLive } from "../context/host-values.ts";
import { createInbox } from "../context/inbox.ts";
import type { Workspace } from "../context/workspace.ts";
import { keys } from "../journal/keys.ts";
import { parentKey, pathOf } from "../journal/record.ts";
import { labelNames } from "../labels/sets.ts";
import { lastSettings, type Recording } from "./recording.ts";

/** A call as it was last judged, with all that is needed to judge it again. */
export interface PastCall {
  /** Its place in the journal. */
  key: string;
  path: string;
  stepId?: string;
  tool: ToolInfo;
  input: Json;
  facts: CallFacts;
  decision: Decision;
  labels: Label[];
  /** The folder of the worktree that it was made in. */
  worktree?: string;
}

export function pastCalls({ entries, tools, at }: Recording): PastCall[] {
  const byId = new Map([...tools.values()].map((tool) => [tool.id, tool]));
  const calls = new Map<string, PastCall>();
  const worktrees = new Map<string, string>();
  for (const { key, body } of entries) {
    if (body.type === "files" && body.kind === "copy") worktrees.set(body.worktree, body.folder);
    const call = parentKey(key);
    const proposed = at(`${call}/${keys.proposed}`)?.result?.body;
    if (body.type !== "authority.decided" || proposed?.type !== "tool.proposed") continue;
    const { tool: name, stepId, facts = {}, decision, rule, reason, constraints } = body;
    const tool =
      tools.get(name) ?? byId.get(name) ?? engineTool({ name, description: "", inputSchema: {}, perform: refuseLive });
    const judged = { decision, rule, reason, ...(constraints && { constraints }) };
    calls.set(call, {
      key: call,
      path: pathOf(call),
      stepId,
      tool,
      input: proposed.input,
      facts,
      decision: judged,
      labels: labelNames(body.labels),
      worktree: nearestAbove(worktrees, call),
    });
  }
  return [...calls.values()];
}

/** The answers to each call's approvals, by the call's key. It includes those that the run never took up. */
export async function pastAnswers(store: Store, { runId, entries, at }: Recording): Promise<Map<string, Answer[]>> {
  const inbox = createInbox(store, runId);
  await inbox.refresh();
  const answers = new Map<string, Answer[]>();
  for (const { key, body } of entries) {
    if (body.type !== "approval.requested") continue;
    const result = at(key)?.result?.body;
    const answer = result?.type === "approval.resolved" ? result : inbox.answer(body.approval.id);
    const call = parentKey(key);
    if (answer) answers.set(call, [...(answers.get(call) ?? []), answer]);
  }
  return answers;
}

function nearestAbove(byKey: Map<string, string>, key: string): string | undefined {
  return byKey.get(key) ?? (key === "" ? undefined : nearestAbove(byKey, parentKey(key)));
}

/** The folders that the paths in those calls' facts were judged against. */
export function pastPlace(recording: Recording): Workspace["place"] {
  return lastSettings(recording).place as Workspace["place"];
}
