import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSync } from "rolldown/utils";

/** What a source file exports, through `export *` too. A name that is only a type starts with `type`. */
export function exportsOf(file: string): string[] {
  const { staticExports } = parseSync(file, readFileSync(file, "utf8")).module;
  const names = staticExports
    .flatMap(({ entries }) => entries)
    .flatMap(({ exportName, importName, moduleRequest, isType }) => {
      const isStar = String(importName.kind) === "AllButDefault" && moduleRequest !== null;
      if (isStar && !moduleRequest.value.startsWith("."))
        throw new Error(`${file} must name what it takes from a package.`);
      const own = isStar ? exportsOf(join(dirname(file), moduleRequest.value)) : [exportName.name ?? "default"];
      return own.map((name) => (isType && !name.startsWith("type ") ? `type ${name}` : name));
    });
  return [...new Set(names)].sort();
}
