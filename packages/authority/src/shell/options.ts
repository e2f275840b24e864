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
      const valued = longNames.find((name) => name.startsWith(typed));
      given.set(valued ?? typed, equals >= 0 ? word.slice(equals + 1) : valued ? (args[next++] ?? "") : "");
      continue;
    }
    for (let at = 1; at < word.length; at++) {
      const letter = word.charAt(at);
      if (!short.includes(letter) && !joined.includes(letter)) {
        given.set(letter, "");
        continue;
      }
      given.set(letter, word.slice(at + 1) || (short.includes(letter) ? (args[next++] ?? "") : ""));
      break;
    }
  }
  return { given, operands: args.slice(next) };
}
