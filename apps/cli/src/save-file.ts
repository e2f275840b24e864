import { rename, rm, stat, writeFile } from "node:fs/promises";

/** Writes the whole file or none of it. A link to a file is replaced, never followed. */
export async function saveFile(
  path: string,
  content: AsyncIterable<string> | Iterable<Uint8Array>,
  mode?: number,
): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  // Renaming over /dev/null or a pipe would replace it.
  if (existing && !existing.isFile()) return writeFile(path, content);

  const temporary = `${path}.${process.pid}.tmp`;
  try {
    await writeFile(temporary, content, { flag: "wx", mode, flush: true });
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}
