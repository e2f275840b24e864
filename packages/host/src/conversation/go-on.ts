// Prepares a follow-up that keeps what the earlier run was given, for a caller who knows only the run.
import { ReinsError, type StoredRun } from "@reins/core";
import { createPlanner, type Definition, readHistory } from "@reins/engine";
import type { FollowUpOptions, MessageInput } from "../api/conversation.ts";
import type { Examined } from "../definitions/examine.ts";
import { type Prepared, prepareExamined, prepareExpert } from "../definitions/prepare.ts";
import { labelsOfFollowUp } from "../labels/initial.ts";
import { refuseUnknownOptions } from "../method-options.ts";
import { choiceAfter } from "../runs/choice.ts";
import { moveRequestsOf } from "../runs/move.ts";
import type { Parts } from "../setup/parts.ts";
import { continueFiles } from "../workspace/inherit.ts";
import { followUpOf } from "./follow-up.ts";
import { parseMessage, questionOf, refuseSecrets, refuseUnreadable } from "./message.ts";
import { askedIn } from "./origins.ts";

/** `parts` must be under the earlier run's policy. The earlier run is ended only once nothing is wrong with the new one. */
export async function prepareFollowUp(
  parts: Parts,
  run: StoredRun,
  message: MessageInput,
  options: FollowUpOptions = {},
): Promise<Prepared> {
  refuseUnknownOptions("followUp", options, ["runId", "expert", "runtime", "model"]);
  const { store, secretsFor } = parts.services;
  const content = parseMessage(message);
  if (content.length === 0) throw new ReinsError("INVALID_INPUT", "The message is empty.");
  const { query, attachments } = questionOf(content);

  const history = await readHistory(store, run.id);
  const earlier = history.definition;
  const followUp = await followUpOf(parts, run);
  refuseSecrets(secretsFor(earlier.principal), attachments ?? []);
  const { worktree, files } = await continueFiles(store, run.id, undefined);

  const runOptions = {
    ...choiceAfter([earlier, ...moveRequestsOf(history), options]),
    runId: options.runId,
    principal: earlier.principal,
    budget: earlier.budget,
    dryRun: earlier.dryRun,
    worktree,
  };
  const origin = { ...followUp.origin, attachments, files, labels: await labelsOfFollowUp(parts, run.id) };
  const variables = { ...earlier.variables, query };
  const prepared =
    options.expert === undefined
      ? await prepareExamined(parts, pinnedQuestion(parts, run, earlier), { ...runOptions, variables }, origin)
      : await prepareExpert(parts, options.expert, query, runOptions, origin);
  refuseUnreadable(attachments ?? [], prepared.definition);
  return followUp.takeOver(prepared);
}

/** The step that asked the earlier question, without a comparison's check. It was examined when its run started. */
function pinnedQuestion({ services }: Parts, run: StoredRun, earlier: Definition): Examined {
  if (askedIn(earlier) === undefined) {
    throw new ReinsError("INVALID_INPUT", `Run ${run.id} is a manifest's, so it has no Expert to go on with.`, {
      hint: "Name one as `expert`.",
    });
  }
  const { name, experts } = earlier;
  const manifest = { ...earlier.manifest, steps: earlier.manifest.steps.slice(0, 1) };
  const planner = createPlanner(services.conditions, experts);
  return { name, manifest, experts, planner, problems: [], locate: ({ path: _path, ...problem }) => problem };
}
