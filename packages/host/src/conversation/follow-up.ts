// Starts a run that goes on from an earlier one's conversation.
import { type Problem, ReinsError, type StoredRun, storeErrors } from "@reins/core";
import {
  closeMailbox,
  type Definition,
  endForFollowUp,
  isHeld,
  isQueued,
  mailboxOf,
  openingOf,
  readDefinition,
  readTranscript,
} from "@reins/engine";
import type { Prepared } from "../definitions/prepare.ts";
import type { Parts } from "../setup/parts.ts";
import { chosenPolicy } from "../setup/settings.ts";
import { withUndoNotes } from "./undone.ts";

export interface FollowUp {
  origin: Pick<Definition, "continues" | "earlierPlace">;
  /** Ends the earlier run for good. It is the last thing before the new run starts, so that bad input ends nothing. */
  takeOver(prepared: Prepared): Promise<Prepared>;
}

export async function followUpOf({ services }: Parts, run: StoredRun): Promise<FollowUp> {
  const { store } = services;
  const { id: runId, createdAt, length } = run;
  if (run.state.status === "running" && (isHeld(run) || isQueued(run))) {
    throw new ReinsError("RUN_BUSY", `Run ${runId} is still at work, so it cannot be continued.`, {
      hint: `Give it the message with \`reins send ${runId}\`, or wait for it to stop.`,
    });
  }

  const earlier = await readDefinition(store, runId);
  const { task, moved, read } = await readTranscript(store, runId, { length, hasEnded: true });
  if (!task && openingOf(earlier).length === 0) {
    throw new ReinsError("INVALID_INPUT", `Run ${runId} has no conversation, so it cannot be continued.`, {
      hint: "Ask without --continue, which starts a new conversation.",
    });
  }

  const pointer = { runId, createdAt, length };
  return {
    origin: { continues: pointer, earlierPlace: task ? task.place : earlier.earlierPlace },
    async takeOver(prepared) {
      const { id, definition } = prepared;
      if (await store.get(id)) throw storeErrors.runExists(id);
      // A dry run changes nothing, so the earlier run can still be resumed.
      if (!definition.dryRun) await endForFollowUp(services, run, id);

      const inbox = await store.inbox(runId);
      let mailbox = mailboxOf(inbox);
      while (!definition.dryRun && !(await closeMailbox(store, runId, mailbox))) {
        mailbox = mailboxOf(await store.inbox(runId));
      }
      const unread = mailbox.messages.filter((_, index) => !read.has(index)).map(({ message }) => message);
      const changesModel = moved !== undefined || modelChoiceOf(earlier) !== modelChoiceOf(definition);
      const continues = { ...pointer, ...(changesModel && { changesModel }), ...(unread.length > 0 && { unread }) };
      const told = withUndoNotes(definition, inbox, services.secretsFor(definition.principal));
      // A host made in code has no `--policy` of its own to record, so the earlier run's is carried over.
      const policyFile = definition.policyFile ?? earlier.policyFile;
      return { ...prepared, definition: { ...told, continues, policyFile } };
    },
  };
}

/** The policy that a follow-up keeps may also allow more than the host's own, so the person is told of it. */
export function keptPolicyWarnings(hostParts: Parts, runParts: Parts): Problem[] {
  const file = runParts === hostParts ? undefined : chosenPolicy(runParts.settings);
  if (file === undefined) return [];
  const message = `The conversation stays under the policy that it had: ${file}.`;
  return [{ severity: "warning", message, hint: "Name another with --policy." }];
}

/** All in a definition that decides who answers. */
function modelChoiceOf({ runtime, model, moves, manifest, experts }: Definition): string {
  const ofExperts = Object.values(experts).map((expert) => [expert.runtime[0], expert.model]);
  return JSON.stringify([runtime, model, moves, manifest.model, ofExperts]);
}
