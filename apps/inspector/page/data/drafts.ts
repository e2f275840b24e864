// What a person has written and not yet sent. It belongs to the conversation, and outlives every view of it.
import type { MessagePart } from "@reins/host";
import { ApiError, post, runPath } from "./api.ts";
import type { Attachment } from "./attachments.ts";

/** `messages` speaks to a run, and `follow-ups` starts the next one. */
export interface Delivery {
  runId: string;
  route: "messages" | "follow-ups";
  options?: object;
}

export interface Draft {
  text: string;
  files: Attachment[];
  isSending?: boolean;
  /** A request that got no answer, and so may have arrived. It is repeated as it was, which adds nothing if it did. */
  unanswered?: Delivery & { id: string };
}

const drafts = new Map<string, Draft>();
export const draftChanges = new EventTarget();

function storageKey(conversationId: string): string {
  return `draft ${conversationId}`;
}

export function draftOf(conversationId: string): Draft {
  const stored = (): Draft => ({ text: "", ...JSON.parse(sessionStorage.getItem(storageKey(conversationId)) ?? "{}") });
  const draft = drafts.get(conversationId) ?? { ...stored(), files: [] };
  drafts.set(conversationId, draft);
  return draft;
}

export function changeDraft(conversationId: string, change: Partial<Draft>): void {
  const draft = { ...draftOf(conversationId), ...change };
  drafts.set(conversationId, draft);
  sessionStorage.removeItem(storageKey(conversationId));
  try {
    const { text, unanswered } = draft;
    if (text) sessionStorage.setItem(storageKey(conversationId), JSON.stringify({ text, unanswered }));
  } catch {
    // Too long for the browser's storage. It is still in memory.
  }
  draftChanges.dispatchEvent(new Event("change"));
}

/** In the form of the host's own ids for runs. */
function newId(prefix: string): string {
  return `${prefix}_${Date.now().toString(36)}${crypto.randomUUID().slice(0, 8)}`;
}

/** Sends the draft, and clears what was sent. Resolves to the run that has it, or to nothing if it is already on its way. */
export async function sendDraft(conversationId: string, wanted: Delivery): Promise<string | undefined> {
  const { text, files, isSending, unanswered } = draftOf(conversationId);
  if (isSending) return undefined;
  const delivery = unanswered ?? { ...wanted, id: newId(wanted.route === "messages" ? "msg" : "run") };
  const { runId, route, id, options } = delivery;
  const message: MessagePart[] = [{ type: "text", text }, ...files.map(({ part }) => part)];

  changeDraft(conversationId, { isSending: true, unanswered: delivery });
  try {
    await post(runPath(runId, route), route === "messages" ? { message, id } : { message, runId: id, ...options });
  } catch (error) {
    const code = error instanceof ApiError ? error.code : undefined;
    if (code !== "RUN_EXISTS") {
      const isRefused = code !== undefined && code !== "STORE_UNAVAILABLE";
      changeDraft(conversationId, { isSending: false, ...(isRefused && { unanswered: undefined }) });
      throw error;
    }
  }

  // More may have been typed meanwhile.
  const now = draftOf(conversationId);
  changeDraft(conversationId, {
    text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
    files: now.files.filter((file) => !files.includes(file)),
    isSending: false,
    unanswered: undefined,
  });
  return route === "messages" ? runId : id;
}
