import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { RunEvent } from "@reins/core";
import { describeError } from "../guard.ts";
import { clipped } from "./clip.ts";
import type { Exchange } from "./router.ts";

const keepAliveMs = 15_000;
const batchSize = 64 * 1024;

/** Sends events as SSE. No more is read from the source while the client is behind. */
export async function streamEvents(
  { response, signal }: Exchange,
  events: AsyncIterable<RunEvent>,
  clip: number | undefined,
): Promise<void> {
  response.writeHead(200, { "Content-Type": "text/event-stream; charset=utf-8" }).flushHeaders();
  const keepAlive = setInterval(() => response.writableNeedDrain || response.write(":\n\n"), keepAliveMs);
  let unsent = "";
  function flush(): void {
    if (unsent !== "") response.write(unsent);
    unsent = "";
  }
  try {
    for await (const event of events) {
      const id = event.seq === undefined ? "" : `id: ${event.seq}\n`;
      const whole = JSON.stringify(event);
      const data = clip === undefined || whole.length <= clip ? whole : JSON.stringify(clipped(event, clip));
      // What is ready together leaves in one write.
      if (unsent === "") setImmediate(flush);
      unsent += `${id}data: ${data}\n\n`;
      // A long backlog must leave turns for other requests, and for the runs in this process.
      if (unsent.length >= batchSize) await nextTurn();
      if (response.writableNeedDrain) await once(response, "drain", { signal });
    }
    unsent += "event: end\ndata: {}\n\n";
  } catch (error) {
    unsent += `event: failure\ndata: ${JSON.stringify(describeError(error))}\n\n`;
  } finally {
    clearInterval(keepAlive);
    flush();
    response.end();
  }
}
