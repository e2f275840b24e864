import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { ReinsError, type StoredRun } from "@reins/core";
import { mailboxOf, messageKey, readDefinition, readHistory, type SentMessage, stepsOf } from "@reins/engine";
import { z } from "zod";
import type { MessageInput, SendOptions, Sent } from "../api/conversation.ts";
import { privateAmong } from "../labels/initial.ts";
import { parseInput } from "../parse-input.ts";
import { moveRequestsOf } from "../runs/move.ts";
import { partsFor } from "../runs/resume.ts";
import type { Parts } from "../setup/parts.ts";
import { withoutUndefined } from "../without-undefined.ts";
import { parseMessage, redactPart, refuseUnreadable } from "./message.ts";

/** A live run reads its whole inbox again and again. */
const maxInboxBytes = 32 * 1024 * 1024;

const name = z.string().min(1).max(200).optional();
const optionsSchema = z.strictObject({ id: name, by: name, sourceFiles: z.array(z.string()).optional() });

/** Leaves a message in the inbox of a running or suspended run. */
export async function send(host: Parts, run: StoredRun, given: MessageInput, options: SendOptions = {}): Promise<Sent> {
  const { services } = host;
  const { store } = services;
  const { id = `msg_${randomUUID()}`, by, sourceFiles = [] } = parseInput(optionsSchema, withoutUndefined(options));
  const parts = parseMessage(given);
  if (parts.length === 0) throw new ReinsError("INVALID_INPUT", "The message is empty.");

  const definition = await readDefinition(store, run.id);
  if (![...stepsOf(definition.manifest)].some(({ step }) => step.type === "prompt")) {
    throw new ReinsError("INVALID_INPUT", `Run ${run.id} has no prompt step, so no model would read the message.`);
  }
  if (parts.some(({ type }) => type === "file")) {
    refuseUnreadable(parts, { ...definition, moves: moveRequestsOf(await readHistory(store, run.id)) });
  }
  if (sourceFiles.length > 0) await refusePrivate(await partsFor(host, run), sourceFiles);

  const secrets = services.secretsFor(definition.principal);
  const content = parts.map((part) => redactPart(secrets, part));
  const redacted = !isDeepStrictEqual(content, parts) || undefined;
  const text = secrets.stringify({ id, message: { role: "user", content }, by, redacted } satisfies SentMessage);
  const sent: SentMessage = JSON.parse(text);

  // Each pass that fails has lost its number to another message, or to the run's closing.
  for (;;) {
    const inbox = await store.inbox(run.id);
    const { messages, closed } = mailboxOf(inbox);
    const earlier = messages.find((each) => each.id === sent.id);
    if (earlier && isDeepStrictEqual(earlier.message, sent.message)) break;
    if (earlier) {
      throw new ReinsError("INVALID_INPUT", `Run ${run.id} has another message with the id ${JSON.stringify(id)}.`);
    }

    const status = (await store.get(run.id))?.state.status;
    if (closed || (status !== "running" && status !== "suspended")) throw tooLate(run.id, status);
    if ([...inbox.values()].reduce((sum, each) => sum + each.length, text.length) > maxInboxBytes) {
      throw new ReinsError("INVALID_INPUT", `The messages of run ${run.id} would pass ${maxInboxBytes} bytes.`, {
        hint: "Put large files in the workspace, or wait for the run to stop and continue it.",
      });
    }
    if (await store.post(run.id, messageKey(messages.length), text)) break;
  }
  return { runId: run.id, id: sent.id };
}

/** A message carries no label, so a private file in it would reach the task as if it were public. */
async function refusePrivate(parts: Parts, files: string[]): Promise<void> {
  const [file] = await privateAmong(parts, files);
  if (file === undefined) return;
  throw new ReinsError("INVALID_INPUT", `${file} is one of the policy's privatePaths, so it cannot be sent to a run.`, {
    hint: "Name it in the text, so that the agent reads it, or attach it to a run that continues this one.",
  });
}

function tooLate(runId: string, status = "gone"): ReinsError {
  const why = status === "running" || status === "suspended" ? "has given its last answer" : `is ${status}`;
  return new ReinsError("RUN_FINISHED", `Run ${runId} ${why}, so the message was not sent.`, {
    hint: `Go on with its conversation in a new run: give \`--continue ${runId}\` to \`reins ask\` or \`reins run\`.`,
  });
}
