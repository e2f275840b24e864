import { isUtf8 } from "node:buffer";
import { ReinsError, type ToolContext } from "@reins/core";

const redaction = "[redacted]";
const replacementCharacter = "\uFFFD";

/** Whether new content holds anything that a view of a file shows in place of the real bytes. */
export function mayBeLossy(content: string): boolean {
  return content.includes(redaction) || content.includes(replacementCharacter);
}

/** Refuses to save a view of a file over the file, whichever run or tool the view came from. */
export function refuseLossyCopy(named: string, before: Buffer, content: string, { redact }: ToolContext): void {
  const text = before.toString();
  if (redact && hidesSecret(text, redact(text), content)) {
    throw new ReinsError("REDACTED_VALUE", `${named} holds a secret, and this would put ${redaction} in its place.`, {
      hint: `Use edit on the parts that should change, and keep ${redaction} out of both "old" and "new".`,
    });
  }
  if (content.includes(replacementCharacter) && !isUtf8(before)) {
    const message = `${named} is not UTF-8, and this would put ${replacementCharacter} in place of the bytes that could not be read.`;
    throw new ReinsError("NOT_UTF8", message, {
      hint: "Use edit on its ASCII parts, which keeps all other bytes. Or ask which encoding it has, and convert it with iconv.",
    });
  }
}

function hidesSecret(text: string, view: string, content: string): boolean {
  if (view === text) return false;
  if (countOf(redaction, content) > countOf(redaction, text)) return true;
  // The count stays the same if one of the file's own marks is dropped as well.
  const real = new Set(text.split(/\r?\n/));
  const hiding = new Set(view.split(/\r?\n/).filter((line) => !real.has(line)));
  return content.split(/\r?\n/).some((line) => hiding.has(line));
}

function countOf(part: string, text: string): number {
  return text.split(part).length - 1;
}
