// What differs when an application's bundler has put Reins into the application's own file.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { engineUrl } from "@reins/engine";

/** Two packages share a file only in a bundle. */
export const isBundled = import.meta.url === engineUrl;

/** The file that holds this code. A CommonJS bundle has no `import.meta`, and is taken to be the running script. */
export const ownUrl: string = import.meta.url ?? pathToFileURL(resolve(process.argv[1] ?? "")).href;

// In an ES module, esbuild leaves the `require("node:…")` of a CommonJS library, such as yaml or pg, to a global
// `require`. This gives it one, as the usual `--banner` would. It cannot wait for `createHost`, since the
// application's own import of `ai` loads such a library.
if (isBundled && engineUrl) globalThis.require ??= createRequire(engineUrl);
