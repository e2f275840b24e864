import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

// This module runs at build time, or when Reins runs from source. The package ships only the value of `page`, which
// `build.ts` writes out.
const folder = join(import.meta.dirname, "../page");

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(folder, entry)],
    bundle: true,
    minify: true,
    write: false,
    format: "esm",
    target: ["chrome123", "firefox124", "safari17.5"],
  });
  return outputFiles.map(({ text }) => text).join("");
}

/** The inspector's files by their paths, for the `page` option of `serve`. */
export const page: Record<string, { type: string; body: string }> = {
  "/": { type: "text/html; charset=utf-8", body: await readFile(join(folder, "index.html"), "utf8") },
  "/icon.svg": { type: "image/svg+xml", body: await readFile(join(folder, "icon.svg"), "utf8") },
  "/page.js": { type: "text/javascript; charset=utf-8", body: await bundle("main.tsx") },
  "/page.css": { type: "text/css; charset=utf-8", body: await bundle("styles/index.css") },
};
