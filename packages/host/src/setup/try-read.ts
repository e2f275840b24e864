import { type Stats, statSync } from "node:fs";

/** Gives `undefined` if `read` throws. In a workspace, a file may vanish at any moment or belong to another user. */
export function tryRead<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function tryStat(path: string): Stats | undefined {
  return tryRead(() => statSync(path, { throwIfNoEntry: false }));
}
