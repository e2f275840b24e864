import { parse, patch, stringify } from "@decimalturn/toml-patch";
import type { Json } from "@reins/core";
import type { Format } from "@reins/harness-kit/compile";

export const toml: Format = {
  empty: "",
  // The library's tables have no prototype, so they are cloned into plain objects that can be compared.
  parse: (text) => structuredClone(parse(text)),
  set(text, path, value) {
    const changed = setValue(text.replaceAll("\r\n", "\n"), path, value);
    return text.includes("\r\n") ? changed.replaceAll("\n", "\r\n") : changed;
  },
};

function setValue(text: string, path: (string | number)[], value: Json | undefined): string {
  // The library would put a new top-level key between the first table and that table's comment.
  const end = path.length === 1 ? endOfTopLevel(text) : text.length;
  const head = text.slice(0, end);
  const settings = parse(head);

  let table = settings;
  let isNewTable = false;
  for (const key of path.slice(0, -1)) {
    isNewTable ||= table[key] === undefined;
    table[key] ??= {};
    table = table[key];
  }
  const key = String(path.at(-1));
  if (value === undefined) delete table[key];
  else table[key] = value;

  if (isNewTable) {
    // The library would nest inline tables, all on one line.
    const appended = `${text.trimEnd()}\n\n[${path.slice(0, -1).map(keyOf).join(".")}]\n${stringify({ [key]: value })}`;
    if (parses(appended)) return appended;
  }
  const patched = patch(head, settings);
  return end === text.length ? patched : `${patched.trimEnd()}\n\n${text.slice(end)}`;
}

/** The offset at which the first table starts, with the comments above it. */
function endOfTopLevel(text: string): number {
  const lines = text.split(/(?<=\n)/);
  let first = lines.findIndex((line) => line.startsWith("["));
  if (first < 0) return text.length;
  while (lines[first - 1]?.startsWith("#")) first--;
  const head = lines.slice(0, first).join("");
  // If the head does not parse, the line that starts with `[` was inside a string or a list.
  return parses(head) ? head.length : text.length;
}

function parses(text: string): boolean {
  try {
    parse(text);
    return true;
  } catch {
    return false;
  }
}

function keyOf(key: string | number): string {
  return /^[\w-]+$/.test(String(key)) ? String(key) : JSON.stringify(key);
}
