import type { UIMessageChunk } from "ai";
import type { Context } from "hono";
import type { StreamingApi } from "hono/utils/stream";
import type { View } from "../handler/view-schemas.ts";
import type { Visit } from "../handler/visit.ts";
import { keepAliveMs } from "../http/stream.ts";
import { streamToClient } from "../http/stream-to-client.ts";
import { followTurn } from "./follow-turn.ts";
import { createTranslator } from "./translate.ts";

const streamHeaders = {
  "Content-Type": "text/event-stream",
  // Without these two, compression in the application and a proxy in front of it would hold the text back.
  "Cache-Control": "no-store, no-transform",
  "X-Accel-Buffering": "no",
  "X-Vercel-AI-UI-Message-Stream": "v1",
};

export interface Position {
  runId: string;
  /** The client already shows the events up to this `seq`, and adds to that. */
  shownUpTo?: number;
  /** The stream ends with this error, after the reply. */
  refusal?: string;
}

/** Responds with the turn that `begin` gives. The turn goes on whether or not the client stays. */
export async function streamTurn(visit: Visit, context: Context, begin: () => Promise<Position>): Promise<Response> {
  // A request that is refused a stream must not have started anything.
  const release = visit.takeStream();
  const position = await begin().catch((error) => {
    release();
    throw error;
  });

  for (const [name, value] of Object.entries(streamHeaders)) context.header(name, value);
  return streamToClient(context, (output, clientLeft) => {
    const signal = AbortSignal.any([clientLeft, visit.closed]);
    return writeTurn(visit, position, output, signal).finally(release);
  });
}

async function writeTurn(visit: Visit, position: Position, output: StreamingApi, signal: AbortSignal): Promise<void> {
  const { runId, shownUpTo = 0, refusal } = position;
  const translator = createTranslator(visit);
  let writesInFlight = 0;
  let hasEnded = false;

  async function send(chunks: UIMessageChunk[]): Promise<void> {
    if (chunks.length === 0) return;
    writesInFlight++;
    await output.write(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(""));
    writesInFlight--;
    sendLiveText();
  }

  // Nothing is queued for a client that is behind. It gets all that it lacks in one piece, when it has caught up.
  function sendLiveText(): void {
    if (writesInFlight === 0 && !hasEnded) void send(translator.chunksOfLive(visit.liveReplies.of(runId)));
  }

  const stopListening = visit.liveReplies.listen(runId, sendLiveText);
  const keepAlive = setInterval(() => writesInFlight === 0 && output.write(":\n\n"), keepAliveMs);
  let ending: UIMessageChunk;
  try {
    await send([{ type: "start", messageId: runId }]);
    let last: View<"Event"> | undefined;
    for await (const event of followTurn(visit, runId, signal)) {
      const view = await translator.view(event);
      if (!view) continue;
      last = view;
      const chunks = translator.chunksOf(view);
      if ((view.seq ?? 0) > shownUpTo) await send(chunks);
      sendLiveText();
    }
    visit.closed.throwIfAborted();
    ending = refusal === undefined ? endingAfter(last) : { type: "error", errorText: refusal };
  } catch (error) {
    ending = { type: "error", errorText: visit.errorOf(error).message };
  } finally {
    hasEnded = true;
    stopListening();
    clearInterval(keepAlive);
  }
  await send([...translator.end(), ending]);
  await output.write("data: [DONE]\n\n");
}

function endingAfter(last: View<"Event"> | undefined): UIMessageChunk {
  if (last?.type === "run.failed") return { type: "error", errorText: last.error.message };
  if (last?.type === "run.cancelled") return { type: "abort" };
  if (last?.type === "run.completed") return { type: "finish", finishReason: "stop" };
  const waitsForAnswer =
    last?.type === "approval.requested" ||
    (last?.type === "run.suspended" && (last.reason === "approval" || last.reason === "input"));
  return { type: "finish", finishReason: waitsForAnswer ? "tool-calls" : "other" };
}
