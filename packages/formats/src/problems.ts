import { isJsonObject, type Problem } from "@reins/core";

export type Path = (string | number)[];

export function error(path: Path, message: string, hint?: string): Problem {
  return { severity: "error", message, ...(hint && { hint }), path };
}

export function warning(path: Path, message: string, hint?: string): Problem {
  return { ...error(path, message, hint), severity: "warning" };
}

export function hasErrors(problems: Problem[]): boolean {
  return problems.some((problem) => problem.severity === "error");
}

export function prefixPaths(prefix: Path, problems: Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, path: [...prefix, ...(problem.path ?? [])] }));
}

/** Quotes text from a user's file for a message: shortened, and with its control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const key of path) {
    if (!isJsonObject(value) && !Array.isArray(value)) return undefined;
    value = Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  }
  return value;
}
