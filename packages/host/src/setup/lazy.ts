/** Loads at the first call. A failure is not kept, so that a later call can succeed. */
export interface Lazy<Value> {
  (): Promise<Value>;
  /** The value, if it was ever asked for and did load. */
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
  const known = new Map<string, Lazy<Value>>();
  return (key, load) => {
    const entry = known.get(key) ?? lazy(load);
    known.set(key, entry);
    return entry();
  };
}
