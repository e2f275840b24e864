import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { onDisk } from "./file-names.ts";

const maxFileBytes = 256 * 1024 * 1024;

/**
 * Reads a regular file. Anything else reads as empty, as does a file that is missing or too large: a command could have
 * left a link or a pipe in the file's place.
 */
export function readRegularFile(file: string): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(onDisk(file), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    return stats.isFile() && stats.size <= maxFileBytes ? readFileSync(descriptor) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
