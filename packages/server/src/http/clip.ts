/** Text up to this length is never cut, so that names and types survive after a long text has used up the limit. */
const minTextLength = 200;
/** An object keeps this many keys past the limit, for the same reason, until the field is far over it. */
const minKeys = 10;
/** What each value counts for besides its text, so that a long list of numbers is cut too. */
const valueOverhead = 8;

/**
 * Cuts each field of an event or an approval to about `limit` characters, keeping its shape: text loses its end, and
 * lists and maps their last entries. If anything was cut, the result has `clipped: true`.
 */
export function clipFields<Value extends object>(value: Value, limit: number | undefined): Value & { clipped?: true } {
  if (limit === undefined) return value;
  const farOverLimit = -4 * limit;
  const fieldLimit = limit;
  /** How many more characters the current field may take. It goes below zero. */
  let remaining = 0;
  let wasCut = false;

  function clipValue(part: unknown): unknown {
    remaining -= valueOverhead;
    if (typeof part === "string") return clipText(part);
    if (Array.isArray(part)) return clipList(part);
    if (typeof part === "object" && part !== null) return clipObject(part);
    return part;
  }

  function clipText(text: string): string {
    const maxLength = Math.max(remaining, minTextLength);
    remaining -= Math.min(text.length, maxLength);
    if (text.length <= maxLength) return text;
    wasCut = true;
    return `${text.slice(0, maxLength).toWellFormed()}…`;
  }

  function clipList(list: unknown[]): unknown[] {
    const items: unknown[] = [];
    for (const item of list) {
      if (remaining <= 0) {
        wasCut = true;
        break;
      }
      items.push(clipValue(item));
    }
    return items;
  }

  function clipObject(object: object): object {
    const entries: [string, unknown][] = [];
    for (const [key, item] of Object.entries(object)) {
      const hasEnoughKeys = entries.length >= minKeys;
      if (remaining < farOverLimit || (remaining <= 0 && hasEnoughKeys)) {
        wasCut = true;
        break;
      }
      entries.push([String(clipValue(key)), clipValue(item)]);
    }
    return Object.fromEntries(entries);
  }

  /** Each field gets the whole limit, and so does each field of an event's `approval`. */
  function clipEachField(object: object): object {
    const fields = Object.entries(object).map(([key, field]) => {
      remaining = fieldLimit;
      return [key, key === "approval" ? clipEachField(field) : clipValue(field)];
    });
    return Object.fromEntries(fields);
  }

  const clipped = clipEachField(value) as Value;
  return wasCut ? { ...clipped, clipped: true } : value;
}
