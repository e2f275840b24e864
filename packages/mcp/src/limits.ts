export const maxMessageBytes = 64 * 1024 * 1024;
/** Parsed, `{}` takes some twenty times its length, so a limit on bytes does not bound the memory. */
const maxValues = 2_000_000;
/** How deeply a result or a tool's definition may nest, so that the journal can hold it. */
export const maxValueDepth = 400;

const newline = 0x0a;
const quote = 0x22;
const comma = 0x2c;
const openBracket = 0x5b;
const backslash = 0x5c;
const openBrace = 0x7b;

/** Returns a function to call with each piece of one message. It throws a `RangeError` once that is too large to parse. */
export function messageSizeGuard(maxBytes: number): (piece: Uint8Array) => void {
  let bytes = 0;
  let values = 0;
  let isInString = false;
  let isEscaped = false;

  return (piece) => {
    bytes += piece.length;
    if (bytes > maxBytes) throw new RangeError(`over ${maxBytes} bytes`);
    for (let at = 0; at < piece.length; at++) {
      const byte = piece[at];
      // No string holds a line break, so a stray quote in a comment of an event stream ends with its line.
      if (byte === newline) isInString = false;
      else if (byte === quote && !isEscaped) isInString = !isInString;
      else if (!isInString && (byte === comma || byte === openBracket || byte === openBrace)) values++;
      isEscaped = isInString && !isEscaped && byte === backslash;
    }
    if (values > maxValues) throw new RangeError(`over ${maxValues} values`);
  };
}

export function isSafeToParse(text: string): boolean {
  if (text.length <= maxValues) return true;
  try {
    messageSizeGuard(Infinity)(Buffer.from(text));
    return true;
  } catch {
    return false;
  }
}
