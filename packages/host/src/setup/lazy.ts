/** Loads a value at the first call, and caches it. A failure is not cached, so that a later call can succeed. */
interface Lazy<Value> {
  (): Promise<Value>;
  /** The value if it has loaded or is loading. Never starts a load. */
  loaded(): Promise<Value | undefined>;
}

export function lazy<Value>(load: () => Promise<Value>): Lazy<Value> {
  let loading: Promise<Value> | undefined;
  const get = (): Promise<Value> => {
    loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
  return Object.assign(get, { loaded: async () => loading?.catch(() => undefined) });
}

/** One `lazy` for each key. */
export function lazyByKey<Value>(): (key: string, load: () => Promise<Value>) => Promise<Value> {
  const entries = new Map<string, Lazy<Value>>();
  return (key, load) => {
    const entry = entries.get(key) ?? lazy(load);
    entries.set(key, entry);
    return entry();
  };
}
