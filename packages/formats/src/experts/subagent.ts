import { builtInRuntimes, type Expert, expertSchema, isJsonObject, reasoningSchema } from "@reins/core";
import { z } from "zod";
import { error, hasErrors, warning } from "../problems.ts";
import type { Checked } from "../schema.ts";
import { checkLoosely, warnUnused } from "../unknown-keys.ts";
import { readEffort, readModel } from "./claude-model.ts";
import { readToolList } from "./claude-tools.ts";
import { ignoredFields } from "./defaults.ts";

const unused = {
  skills: "Put what the agent must know in its instructions.",
  mcpServers: "Add the servers to the host's connections, and list their tools.",
  hooks: "No hook runs. Use the host's rules to decide calls.",
  memory: "Each task starts afresh.",
  background: "The host schedules delegates.",
  isolation: "The host's sandbox confines commands.",
  color: "It only colours Claude Code's display.",
};
const permissionModes = ["default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan"] as const;
const readingTools = ["read", "glob", "grep", "web_fetch", "web_search"];

/** `tools:` with no value means no tools. Only leaving the key out means all. */
const toolList = z.union([z.string(), z.array(z.string()), z.null().transform(() => "")]).optional();
const frontMatterSchema = z.object({
  ...ignoredFields(unused),
  name: expertSchema.shape.key,
  description: z.string().optional(),
  tools: toolList,
  disallowedTools: toolList,
  model: z.string().min(1).default("inherit"),
  effort: z.union([z.enum([...reasoningSchema.options, "xhigh"]), z.int()]).optional(),
  permissionMode: z.enum(permissionModes).default("default"),
  maxTurns: expertSchema.shape.maxTurns,
  targets: z.unknown().optional(),
  version: expertSchema.shape.version,
  tags: expertSchema.shape.tags,
  runtime: expertSchema.shape.runtime,
});

/** A Markdown subagent. rulesync nests Claude Code's keys under `claudecode`. */
export function readSubagent(frontMatter: unknown, body: string): Checked<Expert> {
  if (!isJsonObject(frontMatter) || !isJsonObject(frontMatter.claudecode)) return readFields(frontMatter, body);
  const { claudecode, ...shared } = frontMatter;
  const { value, problems } = readFields({ ...shared, ...claudecode }, body);
  for (const key of ["tools", "disallowedTools", "permissionMode"]) {
    if (key in shared && key in claudecode) {
      problems.push(error([key], "This is also set at the top.", "Keep one of them."));
    }
  }
  return {
    value,
    problems: problems.map(({ path = [], ...problem }) => ({
      ...problem,
      path: Object.hasOwn(claudecode, path[0] ?? "") ? ["claudecode", ...path] : path,
    })),
  };
}

function readFields(data: unknown, instruction: string): Checked<Expert> {
  const { value: agent, problems } = checkLoosely(frontMatterSchema, data);
  if (instruction === "") {
    problems.push(error([], "The agent has no instructions.", "Write them after the front matter."));
  }
  if (!agent || !isJsonObject(data)) return { problems };

  const allowed = readToolList(agent.tools ?? "*", "tools");
  const denied = readToolList(agent.disallowedTools ?? "", "disallowedTools");
  const model = readModel(agent.model);
  const effort = readEffort(agent.effort);
  problems.push(
    ...allowed.problems,
    ...denied.problems,
    ...model.problems,
    ...effort.problems,
    ...warnUnused(agent, unused),
  );

  if (agent.tools === "") {
    problems.push(warning(["tools"], "This is empty, so the agent has no tools.", "Remove it to ask for all."));
  }
  if (agent.permissionMode === "plan") {
    allowed.tools = readingTools.filter((tool) => allowed.tools.includes(tool) || allowed.tools.includes("*"));
    allowed.delegates = [];
    problems.push(warning(["permissionMode"], "In plan mode the agent keeps only the built-in tools that read."));
  } else if (agent.permissionMode !== "default") {
    problems.push(...warnUnused(agent, { permissionMode: "The host's policy decides what needs approval." }));
  }
  if (hasErrors(problems)) return { problems };

  const disallowedTools = [...denied.tools, ...denied.delegates.map((key) => `delegate__${key}`)];
  const mayDelegate = (key: string): boolean =>
    !denied.delegates.includes(key) && !denied.tools.includes("delegate__*");
  const value: Expert = {
    key: agent.name,
    name: agent.name,
    version: agent.version,
    ...(agent.description && { description: agent.description.trim() }),
    instruction,
    tools: allowed.tools.filter((tool) => !disallowedTools.includes(tool)),
    ...(disallowedTools.length > 0 && { disallowedTools }),
    skills: {},
    delegates: allowed.delegates.filter(mayDelegate),
    tags: agent.tags,
    ...(data.runtime === undefined ? { runtime: [...builtInRuntimes], anyRuntime: true } : { runtime: agent.runtime }),
    ...(model.value && { model: model.value }),
    ...(effort.value && { reasoning: effort.value }),
    ...(agent.maxTurns && { maxTurns: agent.maxTurns }),
  };
  return { value, problems };
}
