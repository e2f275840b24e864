import { setImmediate as nextTurn } from "node:timers/promises";
import type { Context } from "hono";
import type { StreamingApi } from "hono/utils/stream";
import { describeError } from "../responses.ts";
import { clipFields } from "./clip.ts";
import { streamToClient } from "./stream-to-client.ts";

type SentEvent = { type: string; seq?: number };

export const keepAliveMs = 15_000;
const maxBatchLength = 64 * 1024;

/**
 * Responds with server-sent events. `readEvents` gets a signal that aborts when the client has gone.
 *
 * The messages are formatted here because Hono's `streamSSE` makes one write for each, and a run can have 60,000.
 */
export function streamEvents(
  context: Context,
  clip: number | undefined,
  readEvents: (signal: AbortSignal) => AsyncIterable<SentEvent>,
): Response {
  context.header("Content-Type", "text/event-stream; charset=utf-8");
  return streamToClient(context, (output, clientLeft) => writeEvents(output, readEvents(clientLeft), clip));
}

/** Events that are ready together leave in one write. No more are read while the client is behind. */
async function writeEvents(
  output: StreamingApi,
  events: AsyncIterable<SentEvent>,
  clip: number | undefined,
): Promise<void> {
  let batch = "";
  let lastWrite: Promise<unknown> | undefined;

  function flush(): void {
    if (batch !== "") lastWrite = output.write(batch);
    batch = "";
  }

  function send(message: string): void {
    if (batch === "") setImmediate(flush);
    batch += message;
  }

  const keepAlive = setInterval(() => send(":\n\n"), keepAliveMs);
  try {
    for await (const event of events) {
      send(formatEvent(event, clip));
      // A long backlog must leave turns of the event loop for other requests, and for the runs in this process.
      if (batch.length >= maxBatchLength) await nextTurn();
      await lastWrite;
      if (output.aborted) return;
    }
    send("event: end\ndata: {}\n\n");
  } catch (error) {
    send(`event: failure\ndata: ${JSON.stringify(describeError(error))}\n\n`);
  } finally {
    clearInterval(keepAlive);
    flush();
  }
}

function formatEvent(event: SentEvent, clip: number | undefined): string {
  let data = JSON.stringify(event);
  if (clip !== undefined && data.length > clip) data = JSON.stringify(clipFields(event, clip));
  const idLine = event.seq === undefined ? "" : `id: ${event.seq}\n`;
  return `${idLine}data: ${data}\n\n`;
}
