import { resolve } from "node:path";
import {
  type Confinement,
  type ConnectionBinding,
  type ConnectionConfig,
  didYouMean,
  ReinsError,
  refuseErrors,
  type Sandbox,
  type Tool,
} from "@reins/core";
import type { Secrets, ServerSkill, Services, ToolRequest } from "@reins/engine";
import { loadMcpServers } from "@reins/formats";
import { networkEnvironment } from "@reins/http-kit";
import type { Connection } from "@reins/mcp";
import { expand, noteSecrets, readVariable } from "./environment.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";

/** A server that failed to start is not waited for again by every step that follows at once. */
const failureMemoryMs = 10_000;

type ServerTool = Connection["tools"][number];

export interface Connections {
  /** A host connection's tools under a prefix, as far as every binding of it allows. */
  tools(name: string, prefix: string, bindings: ConnectionBinding[]): Promise<Tool[]>;
  /** What is odd in its server's list of tools or its `.mcp.json` entry, and tools that it names in vain. */
  warnings(name: string): Promise<string[]>;
  /** Its settings, with a `.mcp.json` read and the environment filled in. */
  settingsOf(name: string): Promise<ConnectionConfig>;
  skill: Services["skill"];
  close(): Promise<void>;
}

function launchOf(skill: ServerSkill): ConnectionConfig {
  if (skill.type === "mcpSseSkill") return { url: skill.endpoint, transport: "sse" };
  const args = skill.packageName ? [skill.packageName] : (skill.args ?? []);
  return { command: skill.command, args: skill.command === "npx" && !args.includes("-y") ? ["-y", ...args] : args };
}

function describeLaunch(skill: ServerSkill): string {
  const { url, command = "", args = [] } = launchOf(skill);
  const words = [command, ...args].map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word)));
  const env = skill.type === "mcpStdioSkill" ? (skill.requiredEnv ?? []) : [];
  return [
    url ?? `${words.join(" ")}\nIt runs outside the sandbox.`,
    env.length > 0 && `It is given ${env.join(", ")}.`,
    skill.allowedDomains?.length && `Its allowedDomains (${skill.allowedDomains.join(", ")}) are not enforced.`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** A connection's settings with its `.mcp.json` read, before the environment is filled in. */
export async function writtenSettings(settings: Settings, name: string): Promise<ConnectionConfig> {
  return (await readSettings(settings, name)).written;
}

async function readSettings(
  { config, baseDir }: Settings,
  name: string,
): Promise<{ written: ConnectionConfig; warnings: string[] }> {
  const { file, server = name, ...own } = config.connections?.[name] ?? {};
  if (file === undefined) return { written: own, warnings: [] };
  const { value: servers = {}, problems, problemsByServer } = await loadMcpServers(resolve(baseDir, file));
  refuseErrors(problems);
  const usable = Object.keys(servers);
  // A file's only server needs no name. One that is left beside a broken one may not be the one that was meant.
  const hasBroken = [...problemsByServer.values()].flat().some(({ severity }) => severity === "error");
  const takesOnly = usable.length === 1 && server === name && !problemsByServer.has(server) && !hasBroken;
  const chosen = takesOnly ? (usable[0] ?? server) : server;
  const found = problemsByServer.get(chosen) ?? [];
  refuseErrors(found);
  if (usable.includes(chosen)) {
    const warnings = found.map(({ message }) => `${file}, server "${chosen}": ${message}`);
    return { written: { ...servers[chosen], ...own }, warnings };
  }
  if (problemsByServer.has(chosen)) {
    throw new ReinsError("INVALID_INPUT", `${file} disables the server "${chosen}".`, { hint: "Enable it there." });
  }
  const hint = didYouMean(server, usable) ?? `Set \`server\` to one of: ${usable.join(", ")}.`;
  throw new ReinsError("INVALID_INPUT", `${file} has no server "${server}".`, { hint });
}

function isLeftBy(bindings: ConnectionBinding[], name: string, { remoteName, kind }: ServerTool): boolean {
  return bindings.every(
    ({ ref, tools, mode }) =>
      ref !== name || ((!tools || tools.includes(remoteName)) && (mode !== "read" || kind === "read")),
  );
}

export function createConnections(
  settings: Settings,
  parts: { secrets: Secrets; sandbox(): Promise<Sandbox>; confinement(): Promise<Confinement> },
): Connections {
  const { config, options, baseDir } = settings;
  const declared = new Map(Object.entries(config.connections ?? {}));
  const live = new Map<string, Promise<Connection>>();
  const fileWarnings = new Map<string, string[]>();

  async function settingsOf(name: string): Promise<ConnectionConfig> {
    const { written, warnings } = await readSettings(settings, name);
    fileWarnings.set(name, warnings);
    noteSecrets(parts.secrets, written);
    return expand(written, `The connection "${name}"`);
  }

  async function wrap(argv: string[]): Promise<{ argv: string[]; dispose(): Promise<void> }> {
    const sandbox = await parts.sandbox();
    if (sandbox.wrap) return sandbox.wrap(argv, await parts.confinement());
    throw new ReinsError("SANDBOX_UNAVAILABLE", `The sandbox "${sandbox.name}" cannot confine an MCP server.`);
  }

  function open(key: string, name: string, read: () => Promise<ConnectionConfig>): Promise<Connection> {
    const start = async (): Promise<Connection> => {
      const [{ connect }, { commandEnvironment }, own] = await Promise.all([
        importPackage("@reins/mcp", baseDir),
        import("@reins/tools"),
        read(),
      ]);
      const setup = {
        cwd: baseDir,
        // A confined server is not trusted with the proxy's password.
        env: { ...commandEnvironment([]), ...(!own.sandbox && networkEnvironment(own.env)) },
        credentials: options.credentials,
        onSecret: parts.secrets.add,
      };
      return connect(name, own, own.sandbox ? { ...setup, wrap } : setup);
    };
    let connection = live.get(key);
    if (!connection) {
      connection = start();
      live.set(key, connection);
      connection.catch(() => setTimeout(() => live.delete(key), failureMemoryMs).unref());
    }
    return connection;
  }

  async function named(
    connection: Promise<Connection>,
    prefix: string,
    wanted: (tool: ServerTool) => boolean,
    warn?: ToolRequest["warn"],
  ): Promise<Tool[]> {
    const { qualifiedName } = await importPackage("@reins/mcp", baseDir);
    const opened = await connection;
    await opened.refresh();
    for (const warning of opened.warnings) warn?.(warning);
    return opened.tools.filter(wanted).map((tool) => ({ ...tool, name: qualifiedName(prefix, tool.remoteName) }));
  }

  const hosted = (name: string): Promise<Connection> => open(`host:${name}`, name, () => settingsOf(name));

  return {
    settingsOf,
    async warnings(name) {
      const { warnings } = await hosted(name);
      return [...(fileWarnings.get(name) ?? []), ...warnings];
    },
    tools: (name, prefix, bindings) => named(hosted(name), prefix, (tool) => isLeftBy(bindings, name, tool)),
    skill(name, skill) {
      const launch = launchOf(skill);
      const target = ({ url, command, args = [] }: ConnectionConfig): string => JSON.stringify([url, command, args]);
      const own = declared.has(name)
        ? name
        : [...declared].find(([, connection]) => target(connection) === target(launch))?.[0];
      const picked = ({ remoteName }: { remoteName: string }): boolean =>
        (!skill.pick?.length || skill.pick.includes(remoteName)) && !skill.omit?.includes(remoteName);
      if (own !== undefined) {
        return {
          open: (bindings, warn) =>
            named(hosted(own), "", (tool) => picked(tool) && isLeftBy(bindings, own, tool), warn),
        };
      }
      const read = async (): Promise<ConnectionConfig> => {
        if (skill.type !== "mcpStdioSkill") return launch;
        const env = Object.fromEntries(
          (skill.requiredEnv ?? []).map((key) => [key, readVariable(key, `The skill "${name}"`)]),
        );
        noteSecrets(parts.secrets, env);
        return { ...launch, env };
      };
      const shown = describeLaunch(skill);
      return {
        launch: shown,
        open: (_bindings, warn) => named(open(`skill:${name}:${shown}`, name, read), "", picked, warn),
      };
    },
    async close() {
      await Promise.allSettled([...live.values()].map(async (connection) => (await connection).close()));
      live.clear();
    },
  };
}
