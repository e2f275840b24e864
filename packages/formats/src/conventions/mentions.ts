export interface Mention {
  path: string;
  /** From 1. */
  line: number;
}

const fence = /^\s*(`{3,}|~{3,})(.*)$/;
/** A code span, which is skipped, or a mention. A space in a path is written with a backslash. */
const spanOrMention = /``.*?``|`[^`]*`|(?<=^|[\s(*_])@((?:\\ |[^\s`])+)/g;
const closingPunctuation = ".,;:!?)*_\"'";

/** The `@path` mentions of a Markdown text, outside code spans, fenced blocks and HTML comments. */
export function findMentions(text: string): Mention[] {
  const mentions: Mention[] = [];
  let openFence: string | undefined;
  let inComment = false;
  for (const [index, line] of text.split("\n").entries()) {
    const [, marks, rest = ""] = fence.exec(line) ?? [];
    if (openFence !== undefined) {
      if (marks?.startsWith(openFence) && rest.trim() === "") openFence = undefined;
    } else if (inComment || line.trimStart().startsWith("<!--")) {
      inComment = !line.includes("-->");
    } else if (marks !== undefined && !rest.includes("`")) {
      openFence = marks;
    } else {
      for (const [, written] of line.matchAll(spanOrMention)) {
        const path = written && pathIn(written);
        if (path) mentions.push({ path, line: index + 1 });
      }
    }
  }
  return mentions;
}

/** Leaves out a `#section`, and the punctuation of the sentence around the mention. */
function pathIn(written: string): string {
  const [path = ""] = written.split("#", 1);
  let end = path.length;
  while (end > 0 && closingPunctuation.includes(path.charAt(end - 1))) end--;
  return path.slice(0, end).replaceAll("\\ ", " ");
}
