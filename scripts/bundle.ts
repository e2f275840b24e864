/**
 * Bundles the CLI and the first-party adapters, from source, into the root's `dist/` for `bin/reins.js`. Every dynamic
 * import becomes a chunk, so a command loads a few files, and only those of the adapters that it uses.
 *
 * Left out, and found at run time: peer dependencies, which users install, and what code reaches by `require`. The
 * root's `dependencies` hold the latter, a zod for users' own files, and the AI SDK's types for the library's.
 */
import { existsSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { repository, workspacePackages } from "./workspace.ts";

/** What a user's configuration, Actions or manifest may import without installing it. */
const importable = ["@reins/core", "@reins/formats", "@reins/host", "@reins/server", "@reins/testkit"];
/** Started by path, as a thread or a process, from beside the code that starts them. */
const programs = [
  "@reins/code-mode/worker",
  "@reins/compute-temporal/workflow",
  "@reins/runtime-cursor/sdk-process",
  "@reins/tools/pdf-worker",
];

const dist = join(repository, "dist");
const packages = workspacePackages();
const cliDependencies = packages.find(({ name }) => name === "@reins/cli")?.dependencies ?? {};
const peers = packages
  .flatMap(({ peerDependencies = {} }) => Object.keys(peerDependencies))
  .filter((name) => !(name in cliDependencies));
const external = [...peers, "jexl", "unbash"];

/** The source file of each specifier that the workspace exports, such as `@reins/cli/main`. */
const sources = new Map<string, string>();
for (const { name, folder, exports = {} } of packages) {
  for (const [subpath, { "@reins/source": source }] of Object.entries(exports)) {
    const file = source && join(repository, folder, source);
    if (file && existsSync(file)) sources.set(name + subpath.slice(1), file);
  }
}

/** The inspector's module builds its page. The bundle gets the page, and so needs no bundler when it runs. */
async function builtPage(file: string): Promise<string> {
  const { page } = await import(pathToFileURL(file).href);
  return `export const page = ${JSON.stringify(page)};`;
}

await build({
  input: {
    reins: "@reins/cli/main",
    ...Object.fromEntries([...importable, ...programs].map((specifier) => [basename(specifier), specifier])),
  },
  platform: "node",
  external: (id) => !id.startsWith("@reins/") && external.some((name) => id === name || id.startsWith(`${name}/`)),
  // The bundler adds `import` or `require` as each use calls for. Naming `import` would give `pg` the wrong `pg-pool`.
  // A UMD `main` hides its `require`s from the bundler, so `module` comes first.
  resolve: { conditionNames: ["@reins/source", "node", "default"], mainFields: ["module", "main"] },
  // Some of the host's lazy imports serve only its published package. Here they fall into the group below.
  checks: { ineffectiveDynamicImport: false },
  plugins: [
    { name: "workspace", resolveId: { filter: { id: /^@reins\// }, handler: (id) => sources.get(id) } },
    { name: "page", load: { filter: { id: /apps.inspector.src.index\.ts$/ }, handler: builtPage } },
  ],
  output: {
    dir: dist,
    cleanDir: true,
    // A group takes its files, and all that they import which no earlier group has.
    codeSplitting: {
      groups: [
        // Core's errors and names get a chunk of their own, so that help and usage errors load none of core's schemas.
        // The engine's location goes there too: in the host's chunk, it would say that this is an application's bundle.
        { name: "error", test: /(core.src.error|core.src.names|engine.src.location)\.ts$/ },
        { name: "schemas", test: /packages.core.src.schemas/ },
        // Left alone, the host is cut wherever a lazy feature shares a file with it, and a command loads a hundred pieces.
        { name: "runtime", test: /packages.host.src.index\.ts$/ },
      ],
    },
    comments: { legal: true, annotation: false, jsdoc: false },
  },
});

const { writeJsonSchemas } = await import(pathToFileURL(join(dist, "formats.js")).href);
await writeJsonSchemas(join(dist, "schemas"));

for (const name of importable) {
  const folder = join(dist, "node_modules", name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name, type: "module", exports: "./index.js" }));
  writeFileSync(join(folder, "index.js"), `export * from "../../../${basename(name)}.js";\n`);
}

// Link the SDKs that the workspace has installed, so that a checkout's command finds them from any folder.
// npm leaves links out of a tarball, so they are never published.
for (const { folder, peerDependencies = {} } of packages) {
  for (const name of Object.keys(peerDependencies).filter((peer) => /^(@temporalio\/|modal$)/.test(peer))) {
    const installed = join(repository, folder, "node_modules", name);
    const link = join(dist, "node_modules", name);
    if (!existsSync(installed) || existsSync(link)) continue;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(installed), link, "junction");
  }
}
