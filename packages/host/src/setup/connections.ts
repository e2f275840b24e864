import { resolve } from "node:path";
import {
  type AgentPrincipal,
  type ConditionLanguage,
  type Confinement,
  type ConnectionBinding,
  type ConnectionConfig,
  didYouMean,
  formatProblem,
  ReinsError,
  refuseErrors,
  type Sandbox,
  type Tool,
} from "@reins/core";
import type { Caller, CallServices, Secrets, ServerSkill, ToolRequest } from "@reins/engine";
import { loadMcpServers } from "@reins/formats";
import { networkEnvironment } from "@reins/http-kit";
import type { Connection, ConnectionSetup } from "@reins/mcp";
import { checkDisallowedOnServer, checkListedOnServer } from "../checks/server-tools.ts";
import { identityOf } from "../identity.ts";
import { expand, noteSettings, noteVariable, readVariable } from "./environment.ts";
import { createSessions } from "./mcp-sessions.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";
import type { Tokens } from "./tokens.ts";

type ServerTool = Connection["tools"][number];
type Offer = Pick<Connection, "tools" | "listed" | "warnings">;

interface Server {
  key: string;
  name: string;
  /** Absent for a skill's own server. */
  declared?: ConnectionConfig;
  settings(): Promise<ConnectionConfig>;
}

export interface Connections {
  /** A host connection's tools under a prefix, as far as every binding of it allows. */
  tools(name: string, prefix: string, request: Omit<ToolRequest, "names">): Promise<Tool[]>;
  /** Its settings, with a `.mcp.json` read and the environment filled in. */
  settingsOf(name: string): Promise<ConnectionConfig>;
  skill: CallServices["skill"];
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
export async function writtenSettings(
  settings: Pick<Settings, "config" | "baseDir">,
  name: string,
): Promise<ConnectionConfig> {
  return (await readSettings(settings, name)).written;
}

async function readSettings(
  { config, baseDir }: Pick<Settings, "config" | "baseDir">,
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

/** Principals for whom this is the same use one session. */
function sessionOwner(declared: ConnectionConfig | undefined, principal: AgentPrincipal): string {
  // `credentials` may choose the token by any field of the principal.
  if (declared?.auth?.type === "oauth") return JSON.stringify(principal);
  return declared?.shared ? "" : identityOf(principal);
}

export function createConnections(
  settings: Settings,
  parts: {
    secrets: Secrets;
    tokens: Tokens;
    conditions: ConditionLanguage;
    actions(): Promise<Tool[]>;
    sandbox(): Promise<Sandbox>;
    confinement(): Promise<Confinement>;
  },
): Connections {
  const { config, options, baseDir } = settings;
  const declared = new Map(Object.entries(config.connections ?? {}));
  const sessions = createSessions();
  const fileWarnings = new Map<string, string[]>();

  async function settingsOf(name: string): Promise<ConnectionConfig> {
    const { written, warnings } = await readSettings(settings, name);
    fileWarnings.set(name, warnings);
    noteSettings(parts.secrets, config, written, ["connections", name]);
    return expand(written, `The connection "${name}"`);
  }

  async function wrap(argv: string[]): Promise<{ argv: string[]; dispose(): Promise<void> }> {
    const sandbox = await parts.sandbox();
    if (sandbox.wrap) return sandbox.wrap(argv, await parts.confinement());
    throw new ReinsError("SANDBOX_UNAVAILABLE", `The sandbox "${sandbox.name}" cannot confine an MCP server.`);
  }

  async function start(server: Server, principal: AgentPrincipal, closed: Promise<void>): Promise<Connection> {
    const { name } = server;
    const own = await server.settings();
    const owner = server.declared?.shared ? undefined : principal;
    const [{ connect }, { commandEnvironment }] = await Promise.all([
      importPackage("@reins/mcp", baseDir),
      import("@reins/tools"),
    ]);
    const { credentials } = options;
    const setup: ConnectionSetup = {
      cwd: baseDir,
      // A confined server is not trusted with the proxy's password.
      env: { ...commandEnvironment([]), ...(!own.sandbox && networkEnvironment(own.env)) },
      credentials: credentials && ((request) => credentials({ ...request, principal: structuredClone(principal) })),
      onSecret: parts.tokens.collect(owner, `a token of the connection "${name}"`, closed),
    };
    return connect(name, own, own.sandbox ? { ...setup, wrap } : setup);
  }

  /** What a server offers now, in the caller's session with it. */
  async function open(server: Server, { principal, ended }: Caller, prefix: string): Promise<Offer> {
    const { qualifiedName } = await importPackage("@reins/mcp", baseDir);
    const key = JSON.stringify([server.key, sessionOwner(server.declared, principal)]);
    const read = Promise.withResolvers<void>();
    try {
      const connection = await sessions.hold(key, ended ?? read.promise, (closed) => start(server, principal, closed));
      await connection.refresh();
      return {
        tools: connection.tools.map((tool) => ({ ...tool, name: qualifiedName(prefix, tool.remoteName) })),
        listed: connection.listed,
        warnings: [...(fileWarnings.get(server.name) ?? []), ...connection.warnings],
      };
    } finally {
      read.resolve();
    }
  }

  /** Warns of what is odd in a server's list, and of the restrictions on it that match nothing there. */
  async function review(
    name: string,
    prefix: string,
    offer: Offer,
    request: Omit<ToolRequest, "names">,
  ): Promise<void> {
    const { listed, tools } = offer;
    const bound = request.connections.flat().flatMap((binding) => (binding.ref === name && binding.tools) || []);
    const spellings = listed.flatMap((tool) => [`${name}__${tool}`, prefix ? `${prefix}__${tool}` : tool]);
    const warnings = [
      ...offer.warnings,
      ...checkListedOnServer(`The manifest's \`tools\` for "${name}"`, bound, listed),
      ...checkDisallowedOnServer(prefix || name, request.disallowed ?? [], [
        ...spellings,
        ...tools.map((tool) => tool.name),
      ]),
    ];
    if (config.rules?.length) {
      const { checkServerRules } = await import("../checks/rules.ts");
      const server = { name, listed, tools, actions: await parts.actions() };
      warnings.push(...checkServerRules(config.rules, server, parts.conditions).map(formatProblem));
    }
    for (const warning of warnings) request.warn(warning);
  }

  function hosted(name: string): Server {
    return { key: `host:${name}`, name, declared: declared.get(name), settings: () => settingsOf(name) };
  }

  async function skillTools(server: Server, skill: ServerSkill, request: Omit<ToolRequest, "names">): Promise<Tool[]> {
    const { pick = [], omit = [] } = skill;
    const offer = await open(server, request.caller, "");
    await review(server.name, "", offer, request);
    for (const [setting, names] of Object.entries({ pick, omit }))
      for (const warning of checkListedOnServer(`The skill's \`${setting}\` for "${server.name}"`, names, offer.listed))
        request.warn(warning);
    const bindings = server.declared ? request.connections.flat() : [];
    return offer.tools.filter(
      (tool) =>
        (pick.length === 0 || pick.includes(tool.remoteName)) &&
        !omit.includes(tool.remoteName) &&
        isLeftBy(bindings, server.name, tool),
    );
  }

  return {
    settingsOf,
    async tools(name, prefix, request) {
      const offer = await open(hosted(name), request.caller, prefix);
      await review(name, prefix, offer, request);
      return offer.tools.filter((tool) => isLeftBy(request.connections.flat(), name, tool));
    },
    skill(name, skill) {
      const launch = launchOf(skill);
      const target = ({ url, command, args = [] }: ConnectionConfig): string => JSON.stringify([url, command, args]);
      const own = declared.has(name)
        ? name
        : [...declared].find(([, connection]) => target(connection) === target(launch))?.[0];
      if (own !== undefined) return { open: (request) => skillTools(hosted(own), skill, request) };
      const read = async (): Promise<ConnectionConfig> => {
        if (skill.type !== "mcpStdioSkill") return launch;
        const env = Object.fromEntries(
          (skill.requiredEnv ?? []).map((key) => [key, readVariable(key, `The skill "${name}"`)]),
        );
        for (const key of Object.keys(env)) noteVariable(parts.secrets, config, key);
        return { ...launch, env };
      };
      const shown = describeLaunch(skill);
      const server = { key: `skill:${name}:${shown}`, name, settings: read };
      return { launch: shown, open: (request) => skillTools(server, skill, request) };
    },
    close: sessions.close,
  };
}
