import { parse, patch } from "@decimalturn/toml-patch";
import type { Format } from "@reins/harness-kit/compile";

export const toml: Format = {
  empty: "",
  // Its tables have no prototype, and would not equal plain objects.
  parse: (text) => structuredClone(parse(text)),
  set(text, path, value) {
    // The library would put a new top-level key between the first table and that table's comment.
    const end = path.length === 1 ? endOfTopLevel(text) : text.length;
    const head = text.slice(0, end);
    const settings = parse(head);
    let table = settings;
    for (const key of path.slice(0, -1)) table = table[key] ??= {};
    const key = String(path.at(-1));
    if (value === undefined) delete table[key];
    else table[key] = value;
    const patched = patch(head, settings);
    return end === text.length ? patched : `${patched.trimEnd()}\n\n${text.slice(end)}`;
  },
};

function endOfTopLevel(text: string): number {
  const lines = text.split(/(?<=\n)/);
  let first = lines.findIndex((line) => line.startsWith("["));
  if (first < 0) return text.length;
  while (lines[first - 1]?.startsWith("#")) first--;
  const head = lines.slice(0, first).join("");
  try {
    parse(head);
    return head.length;
  } catch {
    // That line was inside a string or a list.
    return text.length;
  }
}
