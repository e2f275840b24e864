/** Gives what `compute` gave before for the same text, so the text must hold all that the value depends on. */
export type Memo<Value> = (text: string, compute: () => Value) => Value;

/**
 * Remembers the values of the latest `size` texts. A longer text than `longest` is not kept, and nor is a failure.
 * Since the key is the content, an entry is never out of date.
 */
export function textMemo<Value>({ size = 32, longest = 65_536 } = {}): Memo<Value> {
  const known = new Map<string, Value>();
  return (text, compute) => {
    if (text.length > longest) return compute();
    if (known.has(text)) return known.get(text) as Value;
    const value = compute();
    known.set(text, value);
    const [oldest = text] = known.keys();
    if (known.size > size) known.delete(oldest);
    return value;
  };
}
