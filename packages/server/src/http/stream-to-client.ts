import type { Context } from "hono";
import { stream } from "hono/streaming";
import type { StreamingApi } from "hono/utils/stream";

/** Responds with what `write` writes. Its signal aborts when the client has gone, and no write waits after that. */
export function streamToClient(
  context: Context,
  write: (output: StreamingApi, clientLeft: AbortSignal) => Promise<void>,
): Response {
  return stream(context, (output) => {
    const left = new AbortController();
    output.onAbort(() => left.abort());

    // A server may abort the request and then neither read nor cancel the response.
    const { signal } = context.req.raw;
    const abort = (): void => output.abort();
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    return write(output, left.signal).finally(() => signal.removeEventListener("abort", abort));
  });
}
