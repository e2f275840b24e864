import { type Stats, statSync } from "node:fs";
import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { ReinsError } from "@reins/core";
import { findProject } from "@reins/host";
import { provideSchemas, schemaComment } from "../editor-schemas.ts";
import { reportProblems } from "../errors.ts";
import { commandLine } from "../next-steps.ts";
import { printResult, tell } from "../output.ts";
import { starterAgent, starterConfig, starterPolicy } from "../starter.ts";
import type { Invocation } from "../table.ts";
import { columns } from "../text.ts";

interface Outcome {
  path: string;
  status: "created" | "updated" | "kept";
}

export default async function init({ args: [given], flags }: Invocation): Promise<void> {
  const folder = given ?? dirname(flags.config ?? ".");
  await mkdir(folder, { recursive: true });
  const agent = join(folder, "agent.yaml");
  const configs = ["yaml", "yml", "ts", "mjs"].map((type) => join(folder, `reins.config.${type}`));
  // A second configuration beside the user's own would compete with it.
  const config = flags.config ?? configs.find((path) => look(path)?.isFile()) ?? join(folder, "reins.config.yaml");
  if (look(config)?.isDirectory()) {
    throw new ReinsError("INVALID_INPUT", `${config} is a folder, as it is while an agent's command runs here.`, {
      hint: "Wait for that command to end. If none is running, remove the folder.",
    });
  }
  const above = flags.config === undefined && !look(config) ? configAbove(folder) : undefined;
  const schemas = await provideSchemas(folder);
  const start = (path: string, schema: string, content: string): Promise<Outcome> =>
    create(path, schemaComment(path, join(schemas, schema)) + content);
  const files = [
    await start(agent, "manifest.json", starterAgent),
    await start(join(dirname(config), "policy.yaml"), "policy.json", starterPolicy),
    await start(config, "config.json", starterConfig),
    await ignoreStore(join(folder, ".gitignore")),
  ];
  await printResult(flags, files, () => columns(files.map(({ status, path }) => [status, path])));
  if (above) {
    const message = `In this folder, ${config} now takes the place of ${above} and its policy.`;
    reportProblems([{ severity: "warning", message, hint: "Remove the new one to go back to that project." }]);
  }
  const located = folder === "." ? flags : { config };
  tell("\nSet ANTHROPIC_API_KEY, OPENAI_API_KEY or GOOGLE_GENERATIVE_AI_API_KEY, then:");
  tell(`  ${commandLine(located, "run", agent, "--var", "topic=tides")}`);
}

/** A configuration above that cannot be used is no reason not to start a project here. */
function configAbove(folder: string): string | undefined {
  try {
    return findProject(resolve(folder)).config;
  } catch (error) {
    if (ReinsError.is(error)) return undefined;
    throw error;
  }
}

function look(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

async function create(path: string, content: string): Promise<Outcome> {
  try {
    await writeFile(path, content, { flag: "wx" });
    return { path, status: "created" };
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "EEXIST") return { path, status: "kept" };
    throw error;
  }
}

async function ignoreStore(path: string): Promise<Outcome> {
  const outcome = await create(path, ".reins/\n");
  if (outcome.status === "created") return outcome;
  const rules = await readFile(path, "utf8");
  if (/^\/?\.reins\/?\s*$/m.test(rules)) return outcome;
  const newline = rules.includes("\r\n") ? "\r\n" : "\n";
  await appendFile(path, `${rules === "" || rules.endsWith("\n") ? "" : newline}.reins/${newline}`);
  return { path, status: "updated" };
}
