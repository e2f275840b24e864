import type { ErrorInfo, RunEvent } from "@reins/core";
import { createParser } from "eventsource-parser";

/** What one piece of the response held. `failure` is the server's last word if it could not go on. */
export interface EventBatch {
  events: RunEvent[];
  failure?: ErrorInfo;
}

/** Reads a run's server-sent events. Those that arrive together come as one batch, so that they cost one repaint. */
export async function* readEventStream(body: ReadableStream<BufferSource>): AsyncGenerator<EventBatch> {
  let batch: EventBatch = { events: [] };
  const parser = createParser({
    onEvent({ event: name, data }) {
      if (name === undefined) batch.events.push(JSON.parse(data));
      if (name === "failure") batch.failure = JSON.parse(data);
    },
  });

  // Safari cannot iterate over a stream with `for await`.
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (;;) {
    const chunk = await reader.read();
    if (chunk.done) return;
    parser.feed(chunk.value);
    yield batch;
    batch = { events: [] };
  }
}
