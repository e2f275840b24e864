// Follows a run's pointer to the conversation that it continues.
import { type Message, type Part, type Store, textMessage } from "@reins/core";
import type { Earlier } from "../context/frame.ts";
import { digestOf } from "../journal/digest.ts";
import { findEarlierRun, identityOf } from "../journal/earlier-run.ts";
import type { Definition, RunPointer } from "../journal/record.ts";
import { redaction } from "../journal/redact.ts";
import type { Secrets } from "../journal/secrets.ts";
import { portable } from "./move/handover.ts";
import { readTranscript } from "./run-transcript.ts";

/** What a pointer names never changes, so a follow-up in the same process reads only the run before it. */
const caches = new WeakMap<Store, Map<string, Earlier>>();
const maxCached = 32;

export function forgetConversations(store: Store): void {
  caches.delete(store);
}

/** The conversation up to and including the run that `definition` continues, as its model is to be sent it. */
export async function earlierOf(store: Store, secrets: Secrets, definition: Definition): Promise<Earlier | undefined> {
  const { continues, principal } = definition;
  if (!continues) return undefined;
  const cache = caches.get(store) ?? new Map<string, Earlier>();
  caches.set(store, cache);
  const reader = digestOf([identityOf(principal), secrets.list().map(({ plain }) => plain)]);
  const keyOf = ({ runId, createdAt, length, changesModel }: RunPointer): string =>
    [reader, createdAt, length, changesModel, runId].join(" ");

  const newestFirst: (Earlier & Pick<RunPointer, "changesModel">)[] = [];
  const visited = new Set<string>();
  for (let pointer: RunPointer | undefined = continues; pointer && !visited.has(pointer.runId); ) {
    visited.add(pointer.runId);
    const cached = cache.get(keyOf(pointer));
    if (cached) {
      newestFirst.push(cached);
      cache.delete(keyOf(pointer));
      break;
    }
    const earlier: Definition = (await findEarlierRun(store, pointer, principal)).definition;
    const { task, turns, shortened } = await readTranscript(store, pointer.runId, { ...pointer, hasEnded: true });
    newestFirst.push({ ...prepared(shortened ?? turns, secrets), changesModel: pointer.changesModel });
    // A question is refused if it holds a secret, but a message that was sent is redacted.
    if (!shortened) {
      newestFirst.push(prepared(task?.messages ?? openingOf(earlier), secrets, !earlier.continues?.unread));
    }
    pointer = shortened ? undefined : earlier.continues;
  }

  const parts = newestFirst.reverse();
  let messages: Message[] = [];
  for (const part of parts) {
    for (const message of part.messages) messages.push(message);
    if (part.changesModel) messages = portable(messages);
  }
  const whole = {
    messages,
    typed: parts.flatMap(({ typed }) => typed),
    marked: parts.flatMap(({ marked }) => marked),
  };
  cache.set(keyOf(continues), whole);
  const [oldest = ""] = cache.keys();
  if (cache.size > maxCached) cache.delete(oldest);
  return whole;
}

/** The messages that an Expert's run starts with, as the person gave them. A manifest has none but its steps'. */
export function openingOf(definition: Definition): Message[] {
  const [step, ...more] = definition.manifest.steps;
  const { query } = definition.variables;
  const isQuestion = more.length === 0 && step?.type === "prompt" && step.prompt === "{{ query }}";
  return isQuestion && typeof query === "string" ? firstMessages(definition, [textMessage("user", query)]) : [];
}

/** A step's own messages, with what the run was started with before and after them. */
export function firstMessages({ history = [], continues, attachments }: Definition, own: Message[]): Message[] {
  const messages = [...history, ...(continues?.unread ?? []), ...own];
  const last = messages.at(-1);
  if (!attachments || !last) return messages;
  const text = last.content.filter((part) => part.type !== "text" || part.text !== "");
  return messages.with(-1, { ...last, content: [...text, ...attachments] });
}

/** The host may have learned of a secret since these messages were recorded. */
function prepared(recorded: Message[], secrets: Secrets, areQuestions = false): Earlier {
  const json = secrets.stringify(
    recorded.map((message) => ({ ...message, content: message.content.map(withoutArtifact) })),
  );
  const messages: Message[] = JSON.parse(json);
  const withMarks = json.includes(redaction) ? messages.filter((each) => JSON.stringify(each).includes(redaction)) : [];
  const typed = areQuestions && !secrets.foundIn(recorded) ? withMarks.filter(({ role }) => role === "user") : [];
  return { messages, typed, marked: withMarks.filter((message) => !typed.includes(message)) };
}

/** An artifact belongs to its own run. */
function withoutArtifact(part: Part): Part {
  if ((part.type !== "image" && part.type !== "file") || part.artifact === undefined) return part;
  return { type: "text", text: `[The artifact ${JSON.stringify(part.artifact)} of an earlier run was here.]` };
}
