import { join, relative, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Confinement, Policy, Problem } from "@reins/core";
import { followsLabels, pastCalls, pastPlace, type Recording, type Workspace } from "@reins/engine";
import type { ChangedDecision } from "../api/replay.ts";
import { confinementOf } from "../setup/confinement.ts";
import { createGovernance } from "../setup/governance.ts";
import { lazyByKey } from "../setup/lazy.ts";
import type { Parts } from "../setup/parts.ts";

const strictness = { allow: 0, ask: 1, deny: 2 };
/** The rules that are evaluated again here. Any other, such as a cap or `authorize`, applies under every policy. */
const policyRule = /^(runtime|safety|rules|network|labels)\b/;

/** Decides a run's recorded calls again under another policy, and lists those whose decision would differ. */
export async function changedDecisions(parts: Parts, recording: Recording, policy: Policy): Promise<ChangedDecision[]> {
  const { services, storage } = parts;
  // A replay must not call the application, so its `authorize` callback is left out.
  const options = { ...parts.settings.options, authorize: undefined };
  const settings = { ...parts.settings, policy, options };
  const byFolder = lazyByKey<Workspace["authorize"]>();
  async function authorizerIn(worktree: string | undefined): Promise<Workspace["authorize"]> {
    const confinement = pastConfinement(await confinementOf(settings, storage.paths), recording, worktree);
    const { conditions } = services;
    return createGovernance(settings, { conditions, confinement: async () => confinement, ignoresGrants: true })
      .authorize;
  }
  const { runId, definition } = recording;
  const { principal } = definition;
  const envelopes = await services.calls.envelopes(principal);

  const changed: ChangedDecision[] = [];
  for (const { path, stepId, tool, input, facts, decision: recorded, worktree, labels } of pastCalls(recording)) {
    const authorize = await byFolder(worktree ?? "", () => authorizerIn(worktree));
    const isInWorktree = worktree !== undefined;
    const replayed = await authorize({
      runId,
      tool,
      input,
      facts,
      principal,
      envelopes,
      worktree: isInWorktree,
      labels,
    });
    if (replayed.decision === recorded.decision) continue;
    // The grant that lifted the recorded ask would have lifted this one too.
    const isGrantable = replayed.decision === "ask" && replayed.rule !== "labels.flow";
    if (isGrantable && recorded.rule.startsWith("grants[")) continue;
    const isLooser = strictness[replayed.decision] < strictness[recorded.decision];
    if (isLooser && !policyRule.test(recorded.rule)) continue;

    const call = `${tool.id} ${JSON.stringify(input).slice(0, 200)}`;
    const message = `${path}: ${call}: ${recorded.decision} (${recorded.rule}) would be ${replayed.decision} (${replayed.rule}).`;
    changed.push({ path, stepId, tool: tool.id, input, recorded, replayed, message });
  }
  return changed;
}

/** Calls are judged with the labels that they had. Without this, a policy that gives others would seem to change nothing. */
export function labelsNotJudged({ settings }: Parts, recording: Recording, { labels }: Policy): Problem[] {
  if (!labels) return [];
  const warning = (message: string): Problem[] => [
    { severity: "warning", message, hint: "To see where it could ask, use `reins plan` with this policy." },
  ];
  if (!followsLabels(recording)) return warning("The run did not follow labels, so this policy's are not tried.");
  const today = settings.policy.labels;
  const sources = ["untrusted", "private", "privatePaths"] as const;
  if (sources.every((list) => isDeepStrictEqual(labels[list] ?? [], today?.[list] ?? []))) return [];
  return warning(
    "This policy labels other sources than the host's, but each call is judged with the labels that it had.",
  );
}

/** Today's bounds, around the folder that a recorded call was made in. */
export function pastConfinement(today: Confinement, recording: Recording, worktree: string | undefined): Confinement {
  const own = { ...today, ...pastPlace(recording) };
  return worktree === undefined ? own : movedTo(own, worktree);
}

/** The same bounds around a worktree. It may be gone by now, so nothing is read from the disk. */
function movedTo(own: Confinement, worktree: string): Confinement {
  const move = (path: string): string => join(worktree, relative(own.workspace, path));
  return {
    ...own,
    workspace: worktree,
    readOnlyPaths: own.readOnlyPaths.map(move),
    hiddenPaths: own.hiddenPaths.filter((path) => !worktree.startsWith(path + sep)),
  };
}
