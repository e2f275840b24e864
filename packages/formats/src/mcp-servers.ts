import { type ConnectionConfig, isJsonObject } from "@reins/core";
import { z } from "zod";
import { error, type Path, quote, under, warning } from "./problems.ts";
import { type Checked, check } from "./schema.ts";
import { type Loaded, loadWith } from "./source.ts";
import { checkLoosely, sortUnknownKeys } from "./unknown-keys.ts";

const name = z.string().min(1);
const strings = z.record(
  z.string(),
  z.union([z.string(), z.number().transform(String), z.boolean().transform(String)]),
);

const serverSchema = z.object({
  type: z.enum(["stdio", "http", "streamable-http", "sse"]).optional(),
  description: z.string().optional(),
  disabled: z.boolean().optional(),
  command: name.optional(),
  args: z.array(z.string()).optional(),
  env: strings.optional(),
  cwd: name.optional(),
  url: name.optional(),
  headers: strings.optional(),
});

/** The servers of a `.mcp.json` file, with `${NAME}` left for the host to expand. */
export function loadMcpServers(file: string): Promise<Loaded<Record<string, ConnectionConfig>>> {
  return loadWith(file, (data) => {
    const { value: root, problems } = check(z.record(z.string(), z.unknown()), data);
    if (!root) return { problems };
    const { $schema: _, mcpServers, ...rest } = root;
    if (mcpServers === undefined) return readServers(rest, []);
    const servers = readServers(mcpServers, ["mcpServers"]);
    return { ...servers, problems: [...sortUnknownKeys(rest, [], []), ...servers.problems] };
  });
}

function readServers(data: unknown, path: Path): Checked<Record<string, ConnectionConfig>> {
  if (!isJsonObject(data)) return { problems: [error(path, "Expected a map of servers by name.")] };
  const servers = Object.entries(data).map(([key, entry]) => ({ key, ...readServer(entry) }));
  return {
    value: Object.fromEntries(servers.flatMap(({ key, value }) => (value ? [[key, value]] : []))),
    problems: servers.flatMap(({ key, problems }) => under([...path, key], problems)),
  };
}

function readServer(entry: unknown): Checked<ConnectionConfig> {
  const checked = checkLoosely(serverSchema, entry);
  const { problems } = checked;
  if (!checked.value) return { problems };
  const { type, description: _, disabled, url, headers, ...local } = checked.value;
  if (disabled) return { problems: [...problems, warning(["disabled"], "This server is disabled, and is left out.")] };
  const isRemote = type ? type !== "stdio" : local.command === undefined && url !== undefined;
  const needed = isRemote ? "url" : "command";
  if (!checked.value[needed]) problems.push(error([needed], `The required key "${needed}" is missing.`, "Add it."));
  for (const [key, value] of Object.entries(isRemote ? local : { url, headers })) {
    if (Object.keys(value ?? {}).length === 0) continue;
    problems.push(warning([key], `${quote(key)} has no effect on a ${isRemote ? "remote" : "local"} server.`));
  }
  const transport = type === "sse" ? "sse" : "streamable-http";
  return { value: isRemote ? { url, transport, ...(headers && { headers }) } : local, problems };
}
