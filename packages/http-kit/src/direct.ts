import { explainFailure } from "./failure.ts";
import type { RequestOptions } from "./request.ts";

interface Dispatcher {
  isMockActive?: boolean;
  dispatch(options: object, handler: unknown): boolean;
}

/** Where Node's `fetch` keeps its dispatcher, and where undici's `setGlobalDispatcher` puts an application's. */
const dispatcherKey = Symbol.for(
  `undici.globalDispatcher.${Number.parseInt(process.versions.undici ?? "", 10) >= 8 ? 2 : 1}`,
);

function globalDispatcher(): Dispatcher {
  return Reflect.get(globalThis, dispatcherKey);
}

/** The global dispatcher, without the limits that end a request after 300 s of silence. */
const dispatcherWithoutTimeouts: Dispatcher = {
  get isMockActive() {
    return globalDispatcher().isMockActive;
  },
  dispatch: (options, handler) =>
    globalDispatcher().dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
};

/** One request through the global `fetch`, which an application may trace, mock or route for itself. */
export async function fetchDirectly(url: URL, { method, headers, body, signal }: RequestOptions): Promise<Response> {
  const init = { method, headers, body, signal, redirect: "manual", dispatcher: dispatcherWithoutTimeouts };
  try {
    return await fetch(url.href, init as RequestInit);
  } catch (error) {
    if (error instanceof TypeError && error.cause instanceof Error) throw explainFailure(error.cause, undefined);
    throw error;
  }
}
