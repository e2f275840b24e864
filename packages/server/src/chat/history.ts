import type { UIMessage, UIMessageChunk } from "ai";
import { messageView } from "../handler/views.ts";
import type { Visit } from "../handler/visit.ts";
import { createTranslator, userParts } from "./translate.ts";
import type { Turn } from "./turns.ts";

/** A chat's messages, as a client that had been sent all their streams would hold them. */
export async function historyOf(visit: Visit, turns: Turn[]): Promise<UIMessage[]> {
  const { readUIMessageStream } = await import("ai");
  const messages: UIMessage[] = [];
  for (const { run, messageId, question } of turns) {
    if (question) messages.push({ id: messageId, role: "user", parts: userParts(messageView(visit.viewer, question)) });

    const stream = ReadableStream.from(recordedChunks(visit, run.id));
    let reply: UIMessage | undefined;
    for await (const soFar of readUIMessageStream({ stream, terminateOnError: true })) reply = soFar;
    if (reply) messages.push(reply);
  }
  return messages;
}

async function* recordedChunks(visit: Visit, runId: string): AsyncGenerator<UIMessageChunk> {
  const translator = createTranslator(visit);
  yield { type: "start", messageId: runId };
  for await (const event of visit.host.events(runId)) {
    const view = await translator.view(event);
    if (view) yield* translator.chunksOf(view);
  }
}
