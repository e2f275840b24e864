import { realpath } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";

export function isInside(folder: string, file: string): boolean {
  const relativePath = relative(folder, file);
  return relativePath.split(sep)[0] !== ".." && !isAbsolute(relativePath);
}

export function realPathOf(file: string): Promise<string> {
  return realpath(file).catch(() => resolve(file));
}
