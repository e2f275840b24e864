// A model sees a file with its secrets redacted and its invalid bytes replaced. Writing that view back would destroy
// the real content, so `write` and `edit` check for it here.
import { isUtf8 } from "node:buffer";
import { ReinsError, type ToolContext } from "@reins/core";

const redactionMark = "[redacted]";
const replacementCharacter = "\uFFFD";

/** Whether new content holds anything that a view of a file shows in place of the real bytes. */
export function mayBeLossy(content: string): boolean {
  return content.includes(redactionMark) || content.includes(replacementCharacter);
}

/** Refuses to save a view of a file over the file, whichever run or tool the view came from. */
export function refuseLossyCopy(givenPath: string, before: Buffer, content: string, { redact }: ToolContext): void {
  const text = before.toString();
  if (redact && overwritesSecret(text, redact(text), content)) {
    throw new ReinsError(
      "REDACTED_VALUE",
      `${givenPath} holds a secret, and this would put ${redactionMark} in its place.`,
      {
        hint: `Use edit on the parts that should change, and keep ${redactionMark} out of both "old" and "new".`,
      },
    );
  }
  if (content.includes(replacementCharacter) && !isUtf8(before)) {
    const message = `${givenPath} is not UTF-8, and this would put ${replacementCharacter} in place of the bytes that could not be read.`;
    throw new ReinsError("NOT_UTF8", message, {
      hint: "Use edit on its ASCII parts, which keeps all other bytes. Or ask which encoding it has, and convert it with iconv.",
    });
  }
}

function overwritesSecret(text: string, view: string, content: string): boolean {
  if (view === text) return false;
  if (countOf(redactionMark, content) > countOf(redactionMark, text)) return true;
  // The counts are equal if the write also drops a literal mark that the file had, so compare the lines too.
  const realLines = new Set(text.split(/\r?\n/));
  const redactedLines = new Set(view.split(/\r?\n/).filter((line) => !realLines.has(line)));
  return content.split(/\r?\n/).some((line) => redactedLines.has(line));
}

function countOf(part: string, text: string): number {
  return text.split(part).length - 1;
}
