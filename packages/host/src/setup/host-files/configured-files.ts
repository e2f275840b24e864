import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type HostConfig, hostConfigSchema } from "@reins/core";
import { loadConfig } from "@reins/formats";
import { adapterChoice } from "../adapter-choice.ts";
import { isBundled, ownUrl } from "../bundled.ts";
import { readConnectionSettings } from "../connection-settings.ts";
import { expand } from "../environment.ts";
import type { Settings } from "../settings.ts";
import { tryStat } from "../try-read.ts";
import { type CodeFiles, createCodeFiles } from "./code-files.ts";
import { cachedByFile } from "./file-cache.ts";
import { triggerFiles } from "./trigger-files.ts";

type Configured = Pick<Settings, "config" | "baseDir">;

const scriptName = /\.([cm]?[jt]s|py|sh|rb)$/;
/** Programs that the host may start even if the configuration does not mention them. */
const usualPrograms = ["node", "git", "reins", "claude", "codex", "gemini"];
const packageRunner = /(^|\/)(npx|pnpx|bunx|npm|pnpm|yarn)$/;

/**
 * Reads another project's configuration if it is plain data. One that is code is never run just to learn what it names.
 */
const dataConfigAt = cachedByFile(async (file): Promise<HostConfig | undefined> => {
  if (scriptName.test(file.toLowerCase())) return undefined;
  const { value } = await loadConfig(file);
  return hostConfigSchema.safeParse(value).data;
});

/** The files of Reins itself, and those that this configuration or any other in the workspace makes it read or run. */
export async function configuredFiles(settings: Settings, workspace: string, configs: string[]): Promise<CodeFiles> {
  const code = createCodeFiles(workspace);
  if (isBundled) code.addFile(fileURLToPath(ownUrl));
  else code.addPackageAround(fileURLToPath(ownUrl));
  if (settings.opened?.workerCommand) addCommand(code, settings.opened.workerCommand, settings.cwd);
  code.addFile(process.execPath);
  for (const name of usualPrograms) addProgram(code, name, settings.cwd);

  for (const file of [...settings.files, ...configs]) code.addFile(file);
  await addConfigured(code, settings);
  for (const file of await triggerFiles(settings, true)) code.addFile(file);
  for (const file of configs.filter((path) => !settings.files.includes(path))) {
    const config = (await dataConfigAt(file)) ?? {};
    const other = { config, baseDir: dirname(file) };
    await addConfigured(code, other);
    for (const path of await triggerFiles(other, false)) code.addFile(path);
  }
  return code;
}

async function addConfigured(code: CodeFiles, configured: Configured): Promise<void> {
  const { config, baseDir } = configured;
  // Adapters are loaded from the project, and `npx reins` prefers the project's own command.
  code.addScope("@reins", baseDir);
  code.addPackage("reins", baseDir);
  for (const name of ["reins", "node"]) code.addFile(join(baseDir, "node_modules/.bin", name));
  addVendorSdks(code, configured);

  for (const file of [config.policy, config.actions]) {
    if (typeof file === "string") code.addFile(resolve(baseDir, file));
  }

  for (const [name, { file }] of Object.entries(config.connections ?? {})) {
    if (file) code.addFile(resolve(baseDir, file));
    // A connection that cannot be read starts no server, and says why when it is used.
    const connection = await readConnectionSettings(configured, name).catch(() => undefined);
    const server = connection?.written;
    if (server?.command === undefined) continue;
    const cwd = resolve(baseDir, tryExpand(server.cwd ?? "."));
    addCommand(code, [server.command, ...(server.args ?? [])].map(tryExpand), cwd);
  }

  for (const { command, package: adapter } of Object.values(config.runtimes ?? {})) {
    if (command) addProgram(code, tryExpand(command), baseDir);
    if (adapter) code.addImport(adapter, join(baseDir, "package.json"));
  }

  const { command, cwd = "." } = adapterChoice(config.compute, "inline").options;
  if (Array.isArray(command)) addCommand(code, command.map(String).map(tryExpand), resolve(baseDir, String(cwd)));
}

/** The vendors' packages that adapters take from the project. Any definition can ask for a harness. */
function addVendorSdks(code: CodeFiles, { config, baseDir }: Configured): void {
  const types = [adapterChoice(config.sandbox, "local").type, adapterChoice(config.compute, "inline").type];
  code.addPackage("@cursor/sdk", baseDir);
  if (types.includes("modal")) code.addPackage("modal", baseDir);
  if (!types.includes("temporal")) return;
  code.addScope("@temporalio", baseDir);
  code.paths.add(join(baseDir, "node_modules/.cache/reins"));
}

/** Fills in `${NAME}`. An unset variable is ignored here, and reported when the program is to start. */
function tryExpand(text: string): string {
  try {
    return expand(text, "A command");
  } catch {
    return text;
  }
}

/** Adds the program of a command line, and each argument that may be a script which the program runs. */
function addCommand(code: CodeFiles, [program = "", ...args]: string[], cwd: string): void {
  addProgram(code, program, cwd);
  // The value of `--import=./hook.js`, and each word of `sh -c "node server.js"`, may be a script too.
  const words = args.flatMap((arg) => (tryStat(resolve(cwd, arg)) ? [arg] : arg.split(/[\s=]+/)));
  for (const [index, word] of words.entries()) {
    const path = resolve(cwd, word);
    const isRunByName = index === 0 && /(^|\/)(node|tsx|bun|python[\d.]*|(ba)?sh|ruby)$/.test(program);
    if (scriptName.test(word) || (isRunByName && tryStat(path)?.isFile())) code.addFile(path);
    if (words[index - 1] === "-m") addPythonModule(code, word, cwd);
  }

  // `npx tool@1` runs the package `tool` from `node_modules`, if it is installed there.
  if (!packageRunner.test(program)) return;
  const tool = words.find((word) => !word.startsWith("-") && !["exec", "dlx"].includes(word));
  if (tool === undefined) return;
  const name = tool.replace(/(?<=.)@[^/]*$/, "");
  code.addImport(name, join(cwd, "package.json"));
  if (!name.includes("/")) code.addFile(join(cwd, "node_modules/.bin", name));
}

function addPythonModule(code: CodeFiles, name: string, cwd: string): void {
  const top = /^\w+/.exec(name)?.[0];
  if (top === undefined) return;
  code.addFile(join(cwd, top));
  code.addFile(join(cwd, `${top}.py`));
}

/**
 * For a bare name, adds each candidate on `PATH` up to the one that exists. A file planted earlier would run instead.
 */
function addProgram(code: CodeFiles, program: string, cwd: string): void {
  const folders = program.includes("/") ? [""] : (process.env.PATH ?? "").split(delimiter);
  for (const folder of folders) {
    const path = resolve(cwd, folder, program);
    const stats = tryStat(path);
    if (stats?.isDirectory()) continue;
    code.addFile(path);
    if (stats) return;
  }
}
