import { realpath } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";

export function isInside(folder: string, file: string): boolean {
  const route = relative(folder, file);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

export function realPathOf(file: string): Promise<string> {
  return realpath(file).catch(() => resolve(file));
}
