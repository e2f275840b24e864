import { replyLimits, replyTooLarge } from "./reply-limits.ts";

/** By a call's abort signal, since that is all of a call that reaches `fetch`. */
const listeners = new WeakMap<AbortSignal, () => void>();

export function onLifeSign(signal: AbortSignal, listener: () => void): void {
  listeners.set(signal, listener);
}

/**
 * Watches a reply's bytes, for what a provider package does not pass on: the comment lines with which OpenRouter and
 * DeepSeek keep a slow call alive, and a line or a body that never ends.
 */
export function watchingReplies(inner?: typeof fetch): typeof fetch {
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
