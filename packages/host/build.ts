// Builds the package. The other packages use tsup, which would cut this one wherever a lazy feature shares a file with
// the rest, so that every start loaded some sixty pieces.
import { isAbsolute } from "node:path";
import { build } from "rolldown";

await build({
  input: "src/index.ts",
  platform: "node",
  external: (id, importer) => importer !== undefined && !id.startsWith(".") && !isAbsolute(id),
  transform: { target: "node22" },
  output: {
    dir: "dist",
    cleanDir: true,
    // A group takes its files, and all that they import.
    codeSplitting: { groups: [{ name: "host", test: /src.index\.ts$/ }] },
    comments: { legal: true, annotation: true, jsdoc: false },
  },
});
