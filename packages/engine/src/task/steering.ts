// Gives a task the messages that a person has sent to its run. Each is recorded where it was read.
import { type Message, type PromptStep, ReinsError } from "@reins/core";
import { noteHidden } from "../call/redaction.ts";
import type { Frame, RunContext } from "../context/frame.ts";
import { closeMailbox, mailboxOf, messageAt, messageKey } from "../context/messages.ts";
import { keys } from "../journal/keys.ts";
import type { BodyOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";

export interface Steering {
  /** Looks in the store, and says whether a message is waiting. */
  hasUnread(): Promise<boolean>;
  /** The messages that were read at `place`. If the task has not got past it, those that are waiting join them. */
  readAt(place: Scope, isNew: boolean): Promise<Message[]>;
  /** The messages that came as the model gave its answer in `round`, which is then not the last. */
  afterAnswer(round: Scope): Promise<Message[]>;
}

/** For a prompt step's own task. A delegate is not spoken to: its parent gets the message when the call returns. */
export function steeringOf({ run, scope: task }: Frame, step: PromptStep): Steering {
  const { inbox, oracle, definition } = run;
  const { messagesRead } = run.journal.ledger;

  /** A try that starts from nothing has lost what an earlier try was told, and so reads it again. */
  function isUnread(index: number): boolean {
    const readAt = messagesRead.get(index);
    if (readAt === undefined) return true;
    return !readAt.startsWith(`${task.key}/`) && withoutTries(readAt).startsWith(`${withoutTries(task.key)}/`);
  }

  function unread(): number[] {
    const indexes: number[] = [];
    for (let index = 0; inbox.has(messageKey(index)); index++) {
      if (isUnread(index) && messageAt(inbox, index)) indexes.push(index);
    }
    return indexes;
  }

  /** Synchronous, so that of several tasks that work at once only one takes a message. */
  function take(place: Scope): void {
    for (const index of unread()) {
      const sent = messageAt(inbox, index);
      if (!sent) continue;
      const { id, message, by, redacted } = sent;
      if (redacted) noteHidden(run, message);
      const at = place.child(keys.message(place.children(keys.message.prefix).length));
      at.mark({ type: "message.received", id, index, message, by });
    }
  }

  async function readAt(place: Scope, isNew: boolean): Promise<Message[]> {
    if (isNew && !oracle) take(place);
    const messages: Message[] = [];
    for (;;) {
      const name = keys.message(messages.length);
      if (!place.recorded(name)) return messages;
      const { message } = await place.child(name).effect<BodyOf<"message.received">>(notRecorded);
      messages.push(message);
    }
  }

  async function hasUnread(): Promise<boolean> {
    if (oracle) return false;
    // If the store is briefly unreachable, the message is read at a later turn.
    await inbox.refresh().catch(() => {});
    return unread().length > 0;
  }

  return {
    hasUnread,
    readAt,
    async afterAnswer(round) {
      const place = round.child(keys.afterAnswer);
      const recorded = await readAt(place, false);
      if (recorded.length > 0 || oracle) return recorded;

      const { steps } = definition.manifest;
      if (steps.length === 1 && steps[0] === step) {
        // Nothing comes after this task, so a sender must either be heard or be refused.
        while (unread().length === 0 && !(await closeMailbox(run.services.store, run.id, mailboxOf(inbox)))) {
          await inbox.refresh();
        }
      } else if (steps.at(-1) === step) {
        await hasUnread();
      }
      return readAt(place, true);
    },
  };
}

/** A manifest may have no model's turn left when a message comes. */
export async function warnOfUnreadMessages({ inbox, journal, root }: RunContext): Promise<void> {
  await inbox.refresh().catch(() => {});
  for (const [index, { id }] of mailboxOf(inbox).messages.entries()) {
    if (journal.ledger.messagesRead.has(index)) continue;
    const message = `The message ${id} came after the last turn, so no model read it. A run that continues this one gets it.`;
    root.note({ type: "notice", level: "warning", message });
  }
}

function withoutTries(key: string): string {
  return key
    .split("/")
    .filter((name) => !name.startsWith(keys.try.prefix))
    .join("/");
}

function notRecorded(): never {
  throw new ReinsError("DIVERGED", "A message that was read is missing from the journal.");
}
