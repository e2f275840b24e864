/** How a program reads the options before its operands. */
export interface OptionSyntax {
  /** The letters that take a value. */
  short?: string;
  /** The letters that take a value only if it is joined to them. */
  joined?: string;
  /** The long names that take a value, separated by spaces. */
  long?: string;
}

export interface Options {
  /** Each option's value, by its letter or long name. */
  given: Map<string, string>;
  operands: string[];
}

/** Reads options as getopt does, up to the first operand. */
export function readOptions(args: string[], { short = "", joined = "", long = "" }: OptionSyntax): Options {
  const given = new Map<string, string>();
  const longNames = long.split(" ");
  let next = 0;
  while (args[next]?.startsWith("-")) {
    const word = args[next++] ?? "";
    if (word === "--") break;
    if (word.startsWith("--")) {
      const equals = word.indexOf("=");
      const typed = word.slice(2, equals < 0 ? undefined : equals);
      // A long name may be abbreviated.
      const nameWithValue = longNames.find((name) => name.startsWith(typed));
      let value = "";
      if (equals >= 0) value = word.slice(equals + 1);
      else if (nameWithValue) value = args[next++] ?? "";
      given.set(nameWithValue ?? typed, value);
      continue;
    }
    for (let at = 1; at < word.length; at++) {
      const letter = word.charAt(at);
      if (!short.includes(letter) && !joined.includes(letter)) {
        given.set(letter, "");
        continue;
      }
      // The value is the rest of this word, or else the next word.
      let value = word.slice(at + 1);
      if (!value && short.includes(letter)) value = args[next++] ?? "";
      given.set(letter, value);
      break;
    }
  }
  return { given, operands: args.slice(next) };
}
