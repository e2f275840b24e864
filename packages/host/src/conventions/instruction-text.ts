import { open } from "node:fs/promises";
import type { Secrets } from "@reins/engine";
import { encodingOf } from "@reins/formats";

/** How much is read beyond the limit, so that a secret which the limit cuts in two is still recognized and redacted. */
const lookAheadBytes = 8192;

export type Warn = (message: string) => void;

/** The start of a file, with a note for the model and a warning for the user if any of it is lost. */
export async function readInstructionText(
  real: string,
  name: string,
  maxBytes: number,
  secrets: Secrets,
  warn: Warn,
): Promise<string> {
  const file = await open(real);
  const buffer = Buffer.alloc(maxBytes + lookAheadBytes);
  const { bytesRead } = await file.read(buffer).finally(() => file.close());
  const bytes = buffer.subarray(0, Math.min(bytesRead, maxBytes));
  const isCut = bytesRead > maxBytes;
  const encoding = encodingOf(bytes);

  const notes: string[] = [];
  try {
    new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    warn(
      `${name} is not valid ${encoding.toUpperCase()}, so the model is not shown some of its characters. Save it as UTF-8.`,
    );
    notes.push(`[${name} is not valid ${encoding.toUpperCase()}. Bytes that could not be read are shown as \uFFFD.]`);
  }
  if (isCut) {
    warn(`${name} is over ${Math.floor(maxBytes / 1024)} KiB, and the model is shown only that much of it.`);
    notes.push(`[The rest of ${name} is left out.]`);
  }

  const decoder = new TextDecoder(encoding);
  const text = decoder.decode(bytes, { stream: isCut });
  const after = decoder.decode(buffer.subarray(bytes.length, bytesRead));
  const shown = isCut ? secrets.redact(text, { after }) : text;
  return [shown.replace(/\r\n?/g, "\n").trim(), ...notes].join("\n");
}
