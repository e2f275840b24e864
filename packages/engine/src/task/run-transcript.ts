// Reads a stored run back as a conversation, in the very messages that its model was sent, so that a provider's cache of
// them still holds in a follow-up.
import {
  callsOf,
  type Message,
  resultsMessage,
  type Store,
  type ToolCall,
  type ToolResult,
  textMessage,
  textOf,
} from "@reins/core";
import { toolResult } from "../call/excerpt.ts";
import { hydrate, readPages } from "../journal/codec.ts";
import { keys } from "../journal/keys.ts";
import { type BodyOf, type JournalRecord, parentKey } from "../journal/record.ts";
import { withWarning } from "./repeated-failures.ts";
import { callAsMade } from "./transcript.ts";

export interface RunTranscript {
  /** The run's last task of its own. Absent if it stopped before one began. */
  task?: BodyOf<"task.started">;
  /** That task's last move to another runtime or model. */
  moved?: BodyOf<"task.moved">;
  /** All that followed the task's first messages. */
  turns: Message[];
  /** If the history was shortened: the whole conversation as the model last had it, earlier runs included. */
  shortened?: Message[];
  /** The numbers of the sent messages that any task has read. */
  read: Set<number>;
}

interface Call {
  call: ToolCall;
  started?: boolean;
  result?: ToolResult;
}

/** A message, or the calls whose results make one. */
type Item = Message | Call[];

interface Draft {
  key: string;
  task: BodyOf<"task.started">;
  moved?: BodyOf<"task.moved">;
  items: Item[];
  /** By their keys. */
  calls: Map<string, Call>;
  shortened?: { messages: Message[]; from: number };
}

/** Reads the first `length` records. Unless the run `hasEnded`, a call without a result may yet get one, and has none. */
export async function readTranscript(
  store: Store,
  runId: string,
  { length, hasEnded }: { length: number; hasEnded: boolean },
): Promise<RunTranscript> {
  const read = new Set<number>();
  let draft: Draft | undefined;
  let position = 0;
  for await (const page of readPages(store, runId)) {
    for (const record of page) {
      if (position++ >= length || !record.role) continue;
      const { key, body } = record;
      if (body.type === "message.received") read.add(body.index);
      if (body.type === "task.started" && !("childId" in body && body.childId !== undefined)) {
        await hydrate(store, runId, record);
        draft = { key: parentKey(key), task: body, items: [], calls: new Map() };
      } else if (draft && key.startsWith(`${draft.key}/`)) {
        await add(draft, record, () => hydrate(store, runId, record));
      }
    }
  }
  if (!draft) return { turns: [], read };

  const { task, moved, items, shortened } = draft;
  const messagesFrom = (from: number): Message[] =>
    items.slice(from).flatMap((item) => messageOf(item, hasEnded) ?? []);
  return {
    task,
    moved,
    read,
    turns: messagesFrom(0),
    shortened: shortened?.messages.concat(messagesFrom(shortened.from)),
  };
}

/** `load` puts the record's blobs into its body. */
async function add(draft: Draft, { key, role, body }: JournalRecord, load: () => Promise<unknown>): Promise<void> {
  const { items, calls } = draft;
  const names = key.slice(draft.key.length + 1).split("/");
  const name = names.at(-1) ?? "";
  const depthOfCall = names.findIndex((each) => each.startsWith("call["));
  const callKey = depthOfCall < 0 ? undefined : [draft.key, ...names.slice(0, depthOfCall + 1)].join("/");
  const known = callKey === undefined ? undefined : calls.get(callKey);

  if (names[0] === keys.command) return;
  if (known) {
    // Anything that began below a call, such as a delegate's write, may have had its effect.
    if (role === "intent" && body.type !== "approval.requested") known.started = true;
    if (key === callKey && body.type === "tool.completed") {
      await load();
      known.result = { ...toolResult(known.call.id, body), name: known.call.name };
    } else if (key === `${callKey}/${keys.repeated}` && body.type === "value" && known.result) {
      known.result = withWarning(known.result, String(body.value));
    }
  } else if (callKey !== undefined) {
    if (body.type !== "tool.proposed" || key !== `${callKey}/${keys.proposed}`) return;
    await load();
    addHarnessCall(draft, callKey, callAsMade(body));
  } else if (body.type === "model.completed" && (name === keys.model || name.startsWith("turn["))) {
    await load();
    addReply(draft, parentKey(key), body.message);
  } else if (body.type === "task.moved") {
    draft.moved = body;
  } else if (body.type === "message.received") {
    await load();
    items.push(body.message);
  } else if (body.type === "value" && name === keys.rejected) {
    items.push(textMessage("user", String(body.value)));
  } else if (body.type === "value" && name === keys.shortened) {
    await load();
    draft.shortened = { messages: body.value as Message[], from: items.length };
  }
}

function addReply({ items, calls }: Draft, turnKey: string, message: Message): void {
  const made = callsOf(message).map((call): Call => ({ call }));
  if (made.length === 0 && textOf(message).trim() === "") return;
  items.push(message);
  if (made.length > 0) items.push(made);
  for (const [index, call] of made.entries()) calls.set(`${turnKey}/call[${index}]`, call);
}

/** A harness's reply is recorded without its calls. Each joins the text that came just before it. */
function addHarnessCall({ items, calls }: Draft, key: string, call: ToolCall): void {
  const last = items.at(-1);
  const said = last && !Array.isArray(last) && last.role === "assistant" ? last.content : undefined;
  if (said) items.pop();
  const made = { call };
  items.push({ role: "assistant", content: [...(said ?? []), { type: "tool-call", call }] }, [made]);
  calls.set(key, made);
}

function messageOf(item: Item, hasEnded: boolean): Message | undefined {
  if (!Array.isArray(item)) return item;
  const results = item.flatMap((call) => call.result ?? (hasEnded ? missingResult(call) : []));
  return results.length > 0 ? resultsMessage(results) : undefined;
}

function missingResult({ call, started }: Call): ToolResult {
  const error = started
    ? {
        code: "IN_DOUBT",
        message:
          "This call is in doubt: it had begun when the run stopped, and may or may not have taken effect. " +
          "Check before you repeat it.",
      }
    : { code: "NOT_RUN", message: "This call was not run: the run stopped first." };
  return { callId: call.id, name: call.name, error };
}
