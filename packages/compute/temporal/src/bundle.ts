import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, ReinsError } from "@reins/core";
import { load, locate } from "./sdk.ts";

/**
 * The workflow's code, bundled for Temporal. Bundling takes most of a worker's start-up, so the result is cached if
 * `folder` can be written. The default is in the SDK's `node_modules`: whoever can change it could change the SDK too.
 */
export async function workflowBundle(
  projectDir: string,
  folder: string = join(locate("@temporalio/worker/package.json", projectDir), "../../../.cache/reins"),
): Promise<string> {
  const sourceName = import.meta.url.endsWith(".ts") ? "workflow.ts" : "workflow.js";
  const source = fileURLToPath(new URL(sourceName, import.meta.url));
  const packageFiles = ["worker", "workflow"].map((name) => locate(`@temporalio/${name}/package.json`, projectDir));
  const hash = createHash("sha256");
  for (const input of [source, ...packageFiles]) hash.update(await readFile(input));
  const file = join(folder, `workflow-${hash.digest("hex").slice(0, 32)}.js`);

  const cached = await readFile(file, "utf8").catch(() => undefined);
  if (cached) return cached;
  const code = await withoutDeprecationWarnings(() => build(source, projectDir));
  await writeAtomically(file, code).catch(() => {});
  return code;
}

async function build(workflowsPath: string, projectDir: string): Promise<string> {
  const { bundleWorkflowCode, DefaultLogger } = load("@temporalio/worker", projectDir);
  const library = locate("@temporalio/workflow", projectDir);
  const loggedErrors: string[] = [];
  const { code } = await bundleWorkflowCode({
    workflowsPath,
    logger: new DefaultLogger("ERROR", ({ message }) => loggedErrors.push(message)),
    webpackConfigHook: (config) => ({
      ...config,
      resolve: { ...config.resolve, alias: { ...config.resolve?.alias, "@temporalio/workflow$": library } },
    }),
  }).catch((cause) => {
    const reason = [messageOf(cause), ...loggedErrors].join("\n");
    throw new ReinsError("COMPUTE_UNAVAILABLE", `Temporal's SDK could not bundle the workflow: ${reason}`, {
      hint: "Install the same version of every @temporalio package.",
      cause,
    });
  });
  return code;
}

/** Workers start together and may be killed, and none may find a half-written file. */
async function writeAtomically(file: string, code: string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true });
  try {
    await writeFile(draft, code, { flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

/** The SDK's bundler copies every property of `node:fs`, and Node warns of the deprecated ones among them. */
async function withoutDeprecationWarnings<Value>(work: () => Promise<Value>): Promise<Value> {
  if (process.noDeprecation) return work();
  process.noDeprecation = true;
  try {
    return await work();
  } finally {
    process.noDeprecation = false;
  }
}
