/** After any of these the shell reads by other rules, so no quoting of a later value is sure to hold. */
const anywhere = [/`|\$\(\(|\$\$\(|\$\[|\$\{(?!\w+\})/y];
const outsideQuotes = [
  ...anywhere,
  /<<|\(\(|\[\[|\$'|\)#/y,
  // The file name after `>&` is expanded a second time.
  />&(?![ \t]*(?:[\w./\r-]|\$\w|"[\w./ $-]*")+(?:[ \t\n;&|)<>]|$))/y,
  // After a mistake in an array, bash goes on at the next line even within quotes. So only plain ones pass.
  /=\((?!(?:[^'"`\\$(){}[\]<>|&;#]|\$\w|'[^']*'|"(?:[^"`\\$]|\$\w)*"|\$\([\w ./*-]*\))*\))/y,
];
const startingWord = [
  ...outsideQuotes,
  /case\s/y,
  // Here even a plain array is a mistake.
  /(?:function|coproc|for|select)(?=[ \t]+(?:\S+[ \t]+)?\S*=\()/y,
  // A subscript is arithmetic, which runs the substitutions even in quoted text.
  /\{?[A-Za-z_]\w*\[(?![\w@*:,.!^-]*\])/y,
];
const patterns = { anywhere, outsideQuotes, startingWord };

/** Where a character stands in a command, which decides the hazards that can start at it. */
export type Place = keyof typeof patterns;

export type HazardFinder = (at: number, where: Place) => string | undefined;

/** Looks ahead as the shell will, across continued lines. `placeholders` maps each one's start to its end. */
export function hazardFinder(command: string, placeholders: Map<number, number>): HazardFinder {
  const places = new Map<number, number>();
  let joined = "";
  for (let at = 0; at < command.length; at++) {
    const end = placeholders.get(at);
    if (command.startsWith("\\\n", at)) at++;
    else {
      places.set(at, joined.length);
      // A placeholder's own braces and brackets are no syntax.
      joined += end === undefined ? command[at] : "\0";
      if (end !== undefined) at = end - 1;
    }
  }
  return (at, where) => {
    if (command.startsWith("$\\\n", at)) return "$\\";
    const place = places.get(at);
    if (place === undefined) return undefined;
    for (const pattern of patterns[where]) {
      pattern.lastIndex = place;
      const found = pattern.exec(joined)?.[0];
      if (found) return found;
    }
    return undefined;
  };
}
