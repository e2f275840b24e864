/** Writes the declarations of the bundled library to `dist/types`, for an install from the git URL. */
import { execSync } from "node:child_process";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { repository, workspacePackages } from "./workspace.ts";

const types = join(repository, "dist/types");
// That install lacks some adapters' SDKs, and CI has checked the types already.
execSync("tsc -p tsconfig.json --noCheck --noEmit false --emitDeclarationOnly --outDir dist/types", {
  cwd: repository,
  stdio: "inherit",
});

const declarations = new Map<string, string>();
for (const { name, folder, exports = {} } of workspacePackages()) {
  for (const [subpath, { "@reins/source": source }] of Object.entries(exports)) {
    if (source) declarations.set(name + subpath.slice(1), join(types, folder, source.replace(/\.ts$/, ".js")));
  }
}

// The project has no `@reins` packages, so the declarations name each other by path.
for (const name of globSync("**/*.d.ts", { cwd: types })) {
  const file = join(types, name);
  const linked = readFileSync(file, "utf8").replace(/(?<=(?:from |import\()")@reins\/[^"]+/g, (specifier) => {
    const target = declarations.get(specifier);
    return target ? `./${relative(dirname(file), target).replaceAll("\\", "/")}` : specifier;
  });
  writeFileSync(file, linked);
}
