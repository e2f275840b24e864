import { type Stats, statSync } from "node:fs";
import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { ReinsError } from "@reins/core";
import { findProject } from "@reins/host";
import { provideSchemas, schemaComment } from "../editor-schemas.ts";
import { badInput, reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { suggestedCommand } from "../next-steps.ts";
import { connectionsYaml, offerServers, printOffer } from "../offer-servers.ts";
import { printResult, printStderr } from "../output.ts";
import { starterAgent, starterConfig, starterPolicy } from "../starter-files.ts";
import { canAsk } from "../terminal.ts";
import { formatColumns } from "../text.ts";

interface FileOutcome {
  path: string;
  status: "created" | "updated" | "kept";
}

export default async function init({ args: [folderArgument], flags }: Invocation): Promise<void> {
  const folder = folderArgument ?? dirname(flags.config ?? ".");
  await mkdir(folder, { recursive: true });

  const agent = join(folder, "agent.yaml");
  const config = flags.config ?? chooseConfigPath(folder);
  if (statIfExists(config)?.isDirectory()) {
    throw new ReinsError("INVALID_INPUT", `${config} is a folder, as it is while an agent's command runs here.`, {
      hint: "Wait for that command to end. If none is running, remove the folder.",
    });
  }
  const startsNewProject = flags.config === undefined && !statIfExists(config);
  const shadowedConfig = startsNewProject ? findEnclosingConfig(folder) : undefined;

  const isNewConfig = !statIfExists(config);
  if (flags.mcp && !isNewConfig) {
    throw badInput(`${config} exists, and init does not change it.`, "Without --mcp, init prints the lines to add.");
  }
  const asks = isNewConfig && !flags.json && canAsk();
  const offer = await offerServers(dirname(config), flags.mcp ?? [], asks);

  const schemas = await provideSchemas(folder);
  const createYaml = (path: string, schema: string, content: string): Promise<FileOutcome> =>
    createIfMissing(path, schemaComment(path, join(schemas, schema)) + content);
  const agentFile = await createYaml(agent, "manifest.json", starterAgent);
  const policyFile = await createYaml(join(dirname(config), "policy.yaml"), "policy.json", starterPolicy);
  const files = [
    agentFile,
    policyFile,
    await createYaml(config, "config.json", starterConfig + connectionsYaml(offer)),
    await addStoreToGitignore(join(folder, ".gitignore")),
  ];

  await printResult(flags, files, () => formatColumns(files.map(({ status, path }) => [status, path])));
  if (shadowedConfig) {
    const message = `In this folder, ${config} now takes the place of ${shadowedConfig} and its policy.`;
    reportProblems([{ severity: "warning", message, hint: "Remove the new one to go back to that project." }]);
  }
  if (policyFile.status === "created" && !isNewConfig) {
    const message = `${policyFile.path} has no effect unless ${config} names it, and init does not change that file.`;
    reportProblems([{ severity: "warning", message, hint: 'To use it, set `policy` there to "policy.yaml".' }]);
  }
  printOffer(offer, config);
  // The command below fits only the starter agent.
  if (agentFile.status === "kept") return;

  const nextCommandFlags = folder === "." ? flags : { config };
  printStderr("\nSet ANTHROPIC_API_KEY, OPENAI_API_KEY or GOOGLE_GENERATIVE_AI_API_KEY, then:");
  printStderr(`  ${suggestedCommand(nextCommandFlags, "run", agent, "--var", "topic=tides")}`);
}

/** The folder's own configuration if it has one, since a second would compete with it. Otherwise the default name. */
function chooseConfigPath(folder: string): string {
  const candidates = ["yaml", "yml", "ts", "mjs"].map((extension) => join(folder, `reins.config.${extension}`));
  const existing = candidates.find((path) => statIfExists(path)?.isFile());
  return existing ?? join(folder, "reins.config.yaml");
}

/** The configuration of a project that contains `folder`. One that cannot be used does not stop `init`. */
function findEnclosingConfig(folder: string): string | undefined {
  try {
    return findProject(resolve(folder)).config;
  } catch (error) {
    if (ReinsError.is(error)) return undefined;
    throw error;
  }
}

function statIfExists(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

async function createIfMissing(path: string, content: string): Promise<FileOutcome> {
  try {
    await writeFile(path, content, { flag: "wx" });
    return { path, status: "created" };
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "EEXIST") return { path, status: "kept" };
    throw error;
  }
}

async function addStoreToGitignore(path: string): Promise<FileOutcome> {
  const outcome = await createIfMissing(path, ".reins/\n");
  if (outcome.status === "created") return outcome;

  const rules = await readFile(path, "utf8");
  if (/^\/?\.reins\/?\s*$/m.test(rules)) return outcome;
  const newline = rules.includes("\r\n") ? "\r\n" : "\n";
  const separator = rules === "" || rules.endsWith("\n") ? "" : newline;
  await appendFile(path, `${separator}.reins/${newline}`);
  return { path, status: "updated" };
}
