/** By a call's abort signal, since that is all of a call that reaches `fetch`. */
const listeners = new WeakMap<AbortSignal, () => void>();

export function onLifeSign(signal: AbortSignal, listener: () => void): void {
  listeners.set(signal, listener);
}

/** OpenRouter and DeepSeek keep a slow call alive with comment lines, which no provider package passes on. */
export function reportingLife(inner?: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await (inner ?? fetch)(input, init);
    const listener = init?.signal && listeners.get(init.signal);
    if (!listener || !response.ok || !response.body) return response;
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        listener();
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(watcher), response);
  };
}
