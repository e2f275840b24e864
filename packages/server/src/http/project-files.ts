// A request may name only files inside the project.
import { realpath } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { ReinsError } from "@reins/core";

/** An Expert is named by its key, which is left as it is, or by its file. */
export async function resolveExpert(root: string, reference: string): Promise<string> {
  return /\.(md|toml|ya?ml|json)$/i.test(reference) ? resolveProjectFile(root, reference) : reference;
}

/** A missing file and a file outside the project get the same error, so that a caller cannot probe for other files. */
export async function resolveProjectFile(root: string, path: string): Promise<string> {
  const file = resolve(root, path);
  const isInside = (candidate: string): boolean => {
    const fromRoot = relative(root, candidate);
    return fromRoot.split(sep)[0] !== ".." && !isAbsolute(fromRoot);
  };
  const real = isInside(file) ? await realpath(file).catch(() => undefined) : undefined;
  if (real !== undefined && isInside(real)) return file;
  throw new ReinsError("INVALID_INPUT", `There is no file ${JSON.stringify(path)} inside the project folder.`, {
    hint: "Give a path from the folder that is being served. Links that lead out of it are not followed.",
  });
}
