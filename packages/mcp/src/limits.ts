export const largestMessage = 64 * 1024 * 1024;
/** Parsed, `{}` takes some twenty times its length, so a limit on bytes does not bound the memory. */
const mostValues = 2_000_000;
/** Of a result or a tool's entry, so that the journal can hold it. */
export const deepestValue = 400;

const newline = 0x0a;
const quote = 0x22;
const comma = 0x2c;
const openBracket = 0x5b;
const backslash = 0x5c;
const openBrace = 0x7b;

/** Takes one message's JSON piece by piece, and throws a `RangeError` once it is too large to parse safely. */
export function messageMeter(maxBytes: number): (piece: Uint8Array) => void {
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
    if (values > mostValues) throw new RangeError(`over ${mostValues} values`);
  };
}

export function isSafeToParse(text: string): boolean {
  if (text.length <= mostValues) return true;
  try {
    messageMeter(Infinity)(Buffer.from(text));
    return true;
  } catch {
    return false;
  }
}
