/** One line of a git configuration. The key is `section.name` or `section.subsection.name`, in lower case. */
export interface GitSetting {
  key: string;
  value: string;
}

const escapes: Record<string, string> = { n: "\n", t: "\t", b: "\b", '"': '"', "\\": "\\", "\n": "" };

/**
 * Reads git's configuration syntax without running git, and follows no include. It stops where git would refuse the
 * file, and `complete` is then false.
 */
export function parseGitConfig(content: Uint8Array): { settings: GitSetting[]; complete: boolean } {
  const source = new TextDecoder().decode(content);
  const text = `${source.replaceAll("\r\n", "\n")}\n`;
  const settings: GitSetting[] = [];
  let section = "";
  let at = 0;

  /** Consumes a match of a sticky pattern at the current position. */
  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  }

  /** Consumes the rest of the line. Gives `undefined` for an unknown escape or an unclosed quote. */
  function takeValue(): string | undefined {
    let value = "";
    // Unquoted spaces count only if more of the value follows them.
    let spaces = "";
    let quoted = false;
    for (let character = text[at++]; character !== undefined && character !== "\n"; character = text[at++]) {
      if (!quoted && " \t\r".includes(character)) {
        if (value !== "") spaces += character;
      } else if (!quoted && "#;".includes(character)) {
        take(/[^\n]*/y);
      } else {
        const piece = character === "\\" ? escapes[text[at++] ?? ""] : character;
        if (piece === undefined) return undefined;
        if (character === '"') quoted = !quoted;
        value += character === '"' ? spaces : spaces + piece;
        spaces = "";
      }
    }
    return quoted ? undefined : value;
  }

  while (at < text.length) {
    if (take(/[ \t\r\n]+|[#;][^\n]*/y)) continue;

    const header = take(/\[([a-z\d.-]+)(?:[ \t]+"((?:[^"\\\n]|\\[^\n]){0,4096})")?\]/iy);
    if (header) {
      const [, name = "", subsection] = header;
      section = subsection === undefined ? name : `${name}.${subsection.replace(/\\([^\n])/g, "$1")}`;
      continue;
    }

    const name = take(/([a-z][a-z\d-]*)[ \t]*([=\n])/iy);
    const value = name?.[2] === "=" ? takeValue() : "";
    if (!name || value === undefined) return { settings, complete: false };
    settings.push({ key: `${section}.${name[1]}`.toLowerCase(), value });
  }
  return { settings, complete: true };
}
