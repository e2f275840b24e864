import { type ConnectionConfig, isJsonObject, type Problem } from "@reins/core";
import { z } from "zod";
import { ignoredFields } from "./experts/defaults.ts";
import { error, hasErrors, type Path, prefixPaths, quote, warning } from "./problems.ts";
import { type Checked, check } from "./schema.ts";
import { type Loaded, loadWith } from "./source.ts";
import { checkLoosely, checkUnknownKeys, warnUnused } from "./unknown-keys.ts";

const name = z.string().min(1);
const strings = z.record(
  z.string(),
  z.union([z.string(), z.number().transform(String), z.boolean().transform(String)]),
);

/** These look like restrictions, but they grant, so ignoring them widens nothing. */
const unused = {
  autoApprove: "The host's policy decides what needs approval.",
  alwaysAllow: "The host's policy decides what needs approval.",
};

const serverSchema = z.object({
  ...ignoredFields(unused),
  type: z.enum(["stdio", "http", "streamable-http", "sse"]).optional(),
  description: z.string().optional(),
  disabled: z.boolean().optional(),
  enabled: z.boolean().optional(),
  command: name.optional(),
  args: z.array(z.string()).optional(),
  env: strings.optional(),
  cwd: name.optional(),
  url: name.optional(),
  headers: strings.optional(),
});

interface LoadedServers extends Loaded<Record<string, ConnectionConfig>> {
  /** The problems of each server in the file, including those that are left out. */
  problemsByServer: Map<string, Problem[]>;
}

/**
 * The servers of a `.mcp.json` file, with `${NAME}` left for the host to expand. A server with a mistake is left out
 * with a warning, unless that leaves none.
 */
export async function loadMcpServers(file: string): Promise<LoadedServers> {
  const problemsByServer = new Map<string, Problem[]>();
  let warningsInText: Problem[] = [];

  function readServers(data: unknown, path: Path): Checked<Record<string, ConnectionConfig>> {
    if (!isJsonObject(data)) return { problems: [error(path, "Expected a map of servers by name.")] };
    const usable: [string, ConnectionConfig][] = [];
    for (const [key, entry] of Object.entries(data)) {
      const { value, problems } = readServer(entry);
      problemsByServer.set(key, prefixPaths([...path, key], problems));
      if (value && !hasErrors(problems)) usable.push([key, value]);
    }

    const problems = [...problemsByServer].flatMap(([key, own]) =>
      usable.length === 0 ? own : own.map((problem) => asSkippedServerWarning(key, problem)),
    );

    // The file's problems hold these already. They go under each server too, for a caller that reports on only one.
    for (const found of warningsInText) {
      const server = String(found.path?.[path.length]);
      problemsByServer.get(server)?.push(found);
    }
    return { value: Object.fromEntries(usable), problems };
  }

  const loaded = await loadWith(file, (data, problemsInText) => {
    warningsInText = problemsInText.filter((problem) => !isError(problem));
    const { value: root, problems } = check(z.record(z.string(), z.unknown()), data);
    if (!root) return { problems };
    const { $schema: _, mcpServers, ...rest } = root;
    if (mcpServers === undefined) {
      const servers = readServers(rest, []);
      // Beside the servers, a key such as `disabledTools` may be meant to restrict them all.
      const settings = Object.entries(rest).filter(([, entry]) => !isServerLike(entry));
      const restrictions = checkUnknownKeys(Object.fromEntries(settings), [], []).filter(isError);
      return { ...servers, problems: [...restrictions, ...servers.problems] };
    }
    const servers = readServers(mcpServers, ["mcpServers"]);
    return { ...servers, problems: [...checkUnknownKeys(rest, [], []), ...servers.problems] };
  });
  for (const [key, problems] of problemsByServer) problemsByServer.set(key, problems.map(loaded.locate));
  return { ...loaded, problemsByServer };
}

function isServerLike(entry: unknown): boolean {
  return isJsonObject(entry) && ["type", "command", "url"].some((key) => key in entry);
}

function isError({ severity }: Problem): boolean {
  return severity === "error";
}

function asSkippedServerWarning(server: string, problem: Problem): Problem {
  if (!isError(problem)) return problem;
  return { ...problem, severity: "warning", message: `The server ${quote(server)} is left out. ${problem.message}` };
}

function readServer(entry: unknown): Checked<ConnectionConfig> {
  const checked = checkLoosely(serverSchema, entry);
  const { problems } = checked;
  if (!checked.value) return { problems };
  const { type, disabled, enabled, url, headers, command, args, env, cwd } = checked.value;
  if (disabled || enabled === false) {
    const key = disabled ? "disabled" : "enabled";
    return { problems: [...problems, warning([key], "This server is disabled, and is left out.")] };
  }
  problems.push(...warnUnused(checked.value, unused));

  const local = { ...(command && { command }), ...(args && { args }), ...(env && { env }), ...(cwd && { cwd }) };
  const isRemote = type ? type !== "stdio" : local.command === undefined && url !== undefined;
  const needed = isRemote ? "url" : "command";
  if (!checked.value[needed]) problems.push(error([needed], `The required key "${needed}" is missing.`, "Add it."));
  const inapplicable = isRemote ? local : { url, headers };
  for (const [key, value] of Object.entries(inapplicable)) {
    if (Object.keys(value ?? {}).length === 0) continue;
    problems.push(warning([key], `${quote(key)} has no effect on a ${isRemote ? "remote" : "local"} server.`));
  }

  const transport = type === "sse" ? "sse" : "streamable-http";
  return { value: isRemote ? { url, transport, ...(headers && { headers }) } : local, problems };
}
