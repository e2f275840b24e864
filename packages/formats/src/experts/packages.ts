import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isJsonObject, type Problem } from "@reins/core";
import { isModule } from "../module.ts";
import { isInside, realPathOf } from "../paths.ts";
import { quote, valueAt, warning } from "../problems.ts";
import { readSource } from "../source.ts";

const declaration = ["reins", "experts"];

/** The files and folders of Experts that the project's installed dependencies declare. None of their code runs. */
export async function packagedExperts(cwd: string): Promise<{ paths: string[]; warnings: Problem[] }> {
  const found = { paths: [] as string[], warnings: [] as Problem[] };
  if (!existsSync(join(cwd, "package.json"))) return found;
  const project = await readSource(join(cwd, "package.json"));
  if (!project.content) {
    found.warnings = project.problems.map((problem) => project.locate({ ...problem, severity: "warning" }));
    return found;
  }

  const { data } = project.content;
  const lists = ["dependencies", "devDependencies", "optionalDependencies"].map((key) => valueAt(data, [key]));
  for (const name of new Set(lists.filter(isJsonObject).flatMap(Object.keys))) {
    const file = installedPackageFile(cwd, name);
    if (!file) continue;
    const source = await readSource(file);
    const folder = dirname(file);
    for (const entry of [valueAt(source.content?.data, declaration) ?? []].flat()) {
      const path = resolve(folder, String(entry));
      const isData = typeof entry === "string" && !isModule(path);
      if (isData && (isInside(await realPathOf(folder), await realPathOf(path)) || !existsSync(path))) {
        found.paths.push(path);
      } else {
        const message = `${quote(String(entry))} is not a data file or folder inside the package, so it is not read.`;
        found.warnings.push(source.locate(warning(declaration, message)));
      }
    }
  }
  return found;
}

/** Not `require.resolve`, since a package's `exports` may hide its package.json. */
function installedPackageFile(folder: string, name: string): string | undefined {
  const file = join(folder, "node_modules", name, "package.json");
  if (existsSync(file)) return file;
  return dirname(folder) === folder ? undefined : installedPackageFile(dirname(folder), name);
}
