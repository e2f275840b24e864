/** So that names and types survive in a value whose text has used up the room. */
const shortText = 200;
const leadingKeys = 10;
const costOfValue = 8;

/**
 * Cuts each field of an event or an approval to about `limit` characters, keeping its shape: text loses its end, and
 * lists and maps their last entries. If anything was cut, the result has `clipped: true`.
 */
export function clipped<Value extends object>(value: Value, limit: number | undefined): Value & { clipped?: true } {
  if (limit === undefined) return value;
  const size = limit;
  let room = 0;
  let cut = false;

  function shorten(part: unknown): unknown {
    room -= costOfValue;
    if (typeof part === "string") {
      const kept = Math.max(room, shortText);
      room -= Math.min(part.length, kept);
      if (part.length <= kept) return part;
      cut = true;
      return `${part.slice(0, kept).toWellFormed()}…`;
    }
    if (typeof part !== "object" || part === null) return part;
    const isList = Array.isArray(part);
    const entries: [string, unknown][] = [];
    for (const [key, item] of isList ? part.entries() : Object.entries(part)) {
      if (room <= 0 && (isList || entries.length >= leadingKeys || room < -4 * size)) {
        cut = true;
        break;
      }
      entries.push([isList ? "" : String(shorten(key)), shorten(item)]);
    }
    return isList ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  function eachField(holder: object): object {
    const fields = Object.entries(holder).map(([key, field]) => {
      room = size;
      return [key, key === "approval" ? eachField(field) : shorten(field)];
    });
    return Object.fromEntries(fields);
  }

  const shortened = eachField(value) as Value;
  return cut ? { ...shortened, clipped: true } : value;
}
