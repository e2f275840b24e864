import { randomUUID } from "node:crypto";
import { chmodSync, renameSync, rmSync, writeFileSync } from "node:fs";

interface ReplaceOptions {
  /** The file gets exactly this, whatever the umask. */
  mode?: number;
  /** False for a file that need not outlast a power cut. */
  flush?: boolean;
}

/** Readers see the old content or the new, never a part, and a failure leaves nothing. The folder must exist. */
export function replaceFile(file: string, content: string, { mode, flush = true }: ReplaceOptions = {}): void {
  const draft = `${file}.${randomUUID()}.draft`;
  try {
    writeFileSync(draft, content, { mode, flush });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
