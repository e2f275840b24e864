interface Reading<Value> {
  current: Promise<Value>;
  next?: Promise<Value>;
}

/**
 * Lets callers share the work of `read`, one read at a time for each key. A caller never gets the result of a read that
 * began before it asked: those who come during one share the next.
 */
export function sharedReads<Value>(read: (key: string) => Promise<Value>): (key: string) => Promise<Value> {
  const reads = new Map<string, Reading<Value>>();

  function begin(key: string): Promise<Value> {
    const current = read(key);
    const entry: Reading<Value> = { current };
    const forget = (): void => {
      if (!entry.next) reads.delete(key);
    };
    reads.set(key, entry);
    current.then(forget, forget);
    return current;
  }

  return (key) => {
    const entry = reads.get(key);
    if (!entry) return begin(key);
    const again = (): Promise<Value> => begin(key);
    entry.next ??= entry.current.then(again, again);
    return entry.next;
  };
}
