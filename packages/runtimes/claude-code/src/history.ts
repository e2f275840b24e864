import { randomUUID } from "node:crypto";
import { isJsonObject, type Json } from "@reins/core";
import type { Entry, Session, Turn } from "@reins/harness-kit";

/** A content block of the Messages API. */
export function blockOf(entry: Entry): Json {
  switch (entry.type) {
    case "text":
      return entry;
    case "image":
      return { type: "image", source: { type: "base64", media_type: entry.mimeType, data: entry.data } };
    case "call":
      return {
        type: "tool_use",
        id: idOf(entry),
        name: entry.name,
        input: isJsonObject(entry.input) ? entry.input : {},
      };
    case "result":
      return {
        type: "tool_result",
        tool_use_id: idOf(entry),
        is_error: entry.isError,
        content: entry.content.map(blockOf),
      };
  }
}

/** The history as a session file that `--resume` loads. */
export function sessionFile(history: Turn[], { cwd, model }: Session): string {
  const shared = { sessionId: randomUUID(), cwd, isSidechain: false, timestamp: new Date().toISOString() };
  let parentUuid: string | null = null;
  let file = "";
  for (const [index, { role, entries }] of history.entries()) {
    const uuid = randomUUID();
    const reply = { id: `msg_${index}`, type: "message", model, usage: { input_tokens: 0, output_tokens: 0 } };
    const message = { ...(role === "assistant" && reply), role, content: entries.map(blockOf) };
    file += `${JSON.stringify({ ...shared, type: role, uuid, parentUuid, message })}\n`;
    parentUuid = uuid;
  }
  return file;
}

function idOf({ id }: { id: string }): string {
  return id.replace(/[^\w-]/g, "_");
}
