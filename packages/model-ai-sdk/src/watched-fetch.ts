import { replyLimits, replyTooLarge } from "./reply-limits.ts";

/** Keyed by a call's abort signal, since nothing else that identifies the call reaches `fetch`. */
const listeners = new WeakMap<AbortSignal, () => void>();

/**
 * Calls `listener` whenever bytes arrive for the request that has this signal. Call the result once the request has
 * ended: an entry that refers to its own key outlives every quick collection, and with it all that the call held.
 */
export function onBytesReceived(signal: AbortSignal, listener: () => void): () => void {
  listeners.set(signal, listener);
  return () => listeners.delete(signal);
}

/**
 * Wraps `fetch` to see what a provider package does not pass on: the comment lines with which OpenRouter and
 * DeepSeek keep a slow call alive, and a line or a body that never ends.
 */
export function watchedFetch(inner?: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await (inner ?? fetch)(input, init);
    if (!response.body) return response;

    const listener = response.ok && init?.signal ? listeners.get(init.signal) : undefined;
    let bytes = 0;
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        listener?.();
        bytes += chunk.length;
        if (bytes > replyLimits.bytes) throw replyTooLarge(`${replyLimits.bytes / 2 ** 20} MiB`);
        controller.enqueue(chunk);
        if (!response.ok && bytes > replyLimits.errorBytes) controller.terminate();
      },
    });
    return new Response(response.body.pipeThrough(watcher), response);
  };
}
