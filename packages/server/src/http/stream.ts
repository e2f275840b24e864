import { once } from "node:events";
import { messageOf, ReinsError, type RunEvent } from "@reins/core";
import { clipped } from "./clip.ts";
import type { Exchange } from "./router.ts";

const keepAliveMs = 15_000;

/** Sends events as SSE. No more is read from the source while the client is behind. */
export async function streamEvents(
  { response, signal }: Exchange,
  events: AsyncIterable<RunEvent>,
  clip: number | undefined,
): Promise<void> {
  response.writeHead(200, { "Content-Type": "text/event-stream; charset=utf-8" }).flushHeaders();
  const keepAlive = setInterval(() => response.writableNeedDrain || response.write(":\n\n"), keepAliveMs);
  try {
    for await (const event of events) {
      const id = event.seq === undefined ? "" : `id: ${event.seq}\n`;
      const taken = response.write(`${id}data: ${JSON.stringify(clipped(event, clip))}\n\n`);
      if (!taken) await once(response, "drain", { signal });
    }
    response.write("event: end\ndata: {}\n\n");
  } catch (error) {
    const { code, message, hint } = ReinsError.is(error) ? error : new ReinsError("INTERNAL", messageOf(error));
    if (!signal.aborted) response.write(`event: failure\ndata: ${JSON.stringify({ code, message, hint })}\n\n`);
  } finally {
    clearInterval(keepAlive);
    response.end();
  }
}
