import { parse, patch } from "@decimalturn/toml-patch";
import type { Format } from "@reins/harness-kit/compile";

export const toml: Format = {
  empty: "",
  // Its tables have no prototype, and would not equal plain objects.
  parse: (text) => structuredClone(parse(text)),
  set(text, path, value) {
    const settings = parse(text);
    let table = settings;
    for (const key of path.slice(0, -1)) table = table[key] ??= {};
    const key = String(path.at(-1));
    if (value === undefined) delete table[key];
    else table[key] = value;
    return patch(text, settings, { inlineTableStart: 8 });
  },
};
