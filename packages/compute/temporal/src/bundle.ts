import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, ReinsError } from "@reins/core";
import { load, locate } from "./sdk.ts";

/**
 * The workflow's code, as Temporal runs it. Bundling it is most of a worker's start, so it is kept if the folder can be
 * written. That is in the SDK's `node_modules`, where only someone who could change the SDK itself can change it.
 */
export async function workflowBundle(
  projectDir: string,
  folder: string = join(locate("@temporalio/worker/package.json", projectDir), "../../../.cache/reins"),
): Promise<string> {
  const source = fileURLToPath(
    new URL(import.meta.url.endsWith(".ts") ? "workflow.ts" : "workflow.js", import.meta.url),
  );
  const versions = ["worker", "workflow"].map((name) => locate(`@temporalio/${name}/package.json`, projectDir));
  const hash = createHash("sha256");
  for (const input of [source, ...versions]) hash.update(await readFile(input));
  const file = join(folder, `workflow-${hash.digest("hex").slice(0, 32)}.js`);
  const kept = await readFile(file, "utf8").catch(() => undefined);
  if (kept) return kept;
  const code = await withoutDeprecationWarnings(() => build(source, projectDir));
  await keep(file, code).catch(() => {});
  return code;
}

async function build(workflowsPath: string, projectDir: string): Promise<string> {
  const { bundleWorkflowCode, DefaultLogger } = load("@temporalio/worker", projectDir);
  const library = locate("@temporalio/workflow", projectDir);
  const complaints: string[] = [];
  const { code } = await bundleWorkflowCode({
    workflowsPath,
    logger: new DefaultLogger("ERROR", ({ message }) => complaints.push(message)),
    webpackConfigHook: (config) => ({
      ...config,
      resolve: { ...config.resolve, alias: { ...config.resolve?.alias, "@temporalio/workflow$": library } },
    }),
  }).catch((cause) => {
    const reason = [messageOf(cause), ...complaints].join("\n");
    throw new ReinsError("COMPUTE_UNAVAILABLE", `Temporal's SDK could not bundle the workflow: ${reason}`, {
      hint: "Install the same version of every @temporalio package.",
      cause,
    });
  });
  return code;
}

/** Whole or not at all, since workers start together and may be killed. */
async function keep(file: string, code: string): Promise<void> {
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
