import { readFileSync } from "node:fs";
import { defineConfig } from "tsup";

const manifest: { exports: Record<string, { "@reins/source"?: string }> } = JSON.parse(
  readFileSync("package.json", "utf8"),
);

/** Builds the package in the working folder: one entry for each of its exports. `tsc` emits the declarations. */
export default defineConfig({
  entry: Object.values(manifest.exports).flatMap((target) => target["@reins/source"] ?? []),
  // Their `require` must stay as it is written, for an application's bundler to follow.
  external: [/\/load-\w+\.cjs$/],
  format: "esm",
  target: "node22",
  clean: true,
  silent: true,
  // `node:sqlite` has no name without its prefix.
  removeNodeProtocol: false,
});
