// Gives a caller the tools of an MCP server, whether the host's configuration declares the server or a skill does.
import {
  type AgentPrincipal,
  type ConditionLanguage,
  type Confinement,
  type ConnectionBinding,
  type ConnectionConfig,
  formatProblem,
  messageOf,
  ReinsError,
  type Sandbox,
  type Tool,
} from "@reins/core";
import type { Caller, CallServices, Secrets, ServerSkill, ToolRequest } from "@reins/engine";
import { networkEnvironment } from "@reins/http-kit";
import type { Connection, ConnectionSetup } from "@reins/mcp";
import { checkDisallowedOnServer, checkListedOnServer } from "../checks/server-tools.ts";
import { loginStore } from "../logins/files.ts";
import { usesProxy } from "../network/proxy.ts";
import { placeholders } from "../network/secrets.ts";
import { identityOf } from "../principal.ts";
import { readConnectionSettings } from "./connection-settings.ts";
import { expand, readVariable } from "./environment.ts";
import { createSessions } from "./mcp-sessions.ts";
import { describeOffer, offerBehind } from "./offered-servers.ts";
import { importPackage } from "./packages.ts";
import { addSecretsInSettings, addSecretsInVariable } from "./secrets.ts";
import type { Settings } from "./settings.ts";
import { describeLaunch, isSameServer, launchOf } from "./skill-servers.ts";
import type { Tokens } from "./tokens.ts";

type ServerTool = Connection["tools"][number];
type ServerRequest = Omit<ToolRequest, "names">;
type Listing = Pick<Connection, "tools" | "listed" | "warnings">;

interface Server {
  /** Tells this server's sessions from those of every other. */
  key: string;
  name: string;
  /** Absent for a skill's own server. */
  declared?: ConnectionConfig;
  settings(): Promise<ConnectionConfig>;
}

export interface Connections {
  /** The tools of a declared connection, named with `prefix`. Leaves out those that any manifest's binding excludes. */
  tools(name: string, prefix: string, request: ServerRequest): Promise<Tool[]>;
  /** A connection's settings, with a `.mcp.json` read and the environment filled in. */
  settingsOf(name: string): Promise<ConnectionConfig>;
  skill: CallServices["skill"];
  /** After a sign-in, so that a refusal from before it is not remembered. */
  forgetFailures(): void;
  closeSessionsOf(tenant: string): Promise<void>;
  close(): Promise<void>;
}

function isAllowedByBindings(bindings: ConnectionBinding[], name: string, { remoteName, kind }: ServerTool): boolean {
  return bindings.every(({ ref, tools, mode }) => {
    if (ref !== name) return true;
    if (tools && !tools.includes(remoteName)) return false;
    return mode !== "read" || kind === "read";
  });
}

/** Principals with the same owner key share one session with the server. */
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
    const { written, warnings } = await readConnectionSettings(settings, name);
    fileWarnings.set(name, warnings);
    addSecretsInSettings(parts.secrets, config, written, ["connections", name]);
    return expand(written, `The connection "${name}"`, written.sandbox ? placeholders(config) : undefined);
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
    // A server that a skill or an editor names gets no sign-in, whatever it is called.
    if (server.declared && own.url) setup.login = loginStore(baseDir, name, owner);
    if (!own.sandbox) return connect(name, own, setup);
    if (!usesProxy(settings)) return connect(name, own, { ...setup, wrap });

    const { connectThroughProxy } = await import("../network/server.ts");
    const confined = { name, sandbox: await parts.sandbox(), confinement: await parts.confinement() };
    return connectThroughProxy(settings, confined, (proxied) => connect(name, own, { ...setup, wrap: proxied }));
  }

  /** Asks a server for its current tools, in the caller's session. */
  async function listTools(server: Server, { principal, ended }: Caller, prefix: string): Promise<Listing> {
    const { qualifiedName } = await importPackage("@reins/mcp", baseDir);
    const key = JSON.stringify([server.key, sessionOwner(server.declared, principal)]);
    // A caller that is not an attempt has no `ended`, and holds the session only while the tools are listed.
    const listed = Promise.withResolvers<void>();
    try {
      const connection = await sessions.hold(
        key,
        ended ?? listed.promise,
        (closed) => start(server, principal, closed),
        server.declared?.shared ? undefined : principal.tenant,
      );
      await connection.refresh();
      return {
        tools: connection.tools.map((tool) => ({ ...tool, name: qualifiedName(prefix, tool.remoteName) })),
        listed: connection.listed,
        warnings: [...(fileWarnings.get(server.name) ?? []), ...connection.warnings],
      };
    } finally {
      listed.resolve();
    }
  }

  /**
   * Passes on the listing's warnings, and warns of each binding, `disallowedTools` entry or rule that matches no tool.
   */
  async function warnOfUnmatchedNames(
    name: string,
    prefix: string,
    listing: Listing,
    request: ServerRequest,
  ): Promise<void> {
    const { listed, tools } = listing;
    const bound = request.connections.flat().flatMap((binding) => (binding.ref === name && binding.tools) || []);
    const spellings = listed.flatMap((tool) => [`${name}__${tool}`, prefix ? `${prefix}__${tool}` : tool]);
    const warnings = [
      ...listing.warnings,
      ...checkListedOnServer(`The manifest's \`tools\` for "${name}"`, bound, listed),
      ...checkDisallowedOnServer(prefix || name, request.disallowed ?? [], [
        ...spellings,
        ...tools.map((tool) => tool.name),
      ]),
    ];
    const { labels } = settings.policy;
    if (config.rules?.length || labels) {
      const { checkServerLabels, checkServerRules } = await import("../checks/rules.ts");
      const server = { name, listed, tools, actions: await parts.actions() };
      warnings.push(...checkServerRules(config.rules ?? [], server, parts.conditions).map(formatProblem));
      warnings.push(...checkServerLabels(labels, server).map(formatProblem));
    }
    for (const warning of warnings) request.warn(warning);
  }

  function hostServer(name: string): Server {
    return { key: `host:${name}`, name, declared: declared.get(name), settings: () => settingsOf(name) };
  }

  async function skillTools(server: Server, skill: ServerSkill, request: ServerRequest): Promise<Tool[]> {
    const { pick = [], omit = [] } = skill;
    const listing = await listTools(server, request.caller, "");
    await warnOfUnmatchedNames(server.name, "", listing, request);
    for (const [setting, names] of Object.entries({ pick, omit })) {
      const warnings = checkListedOnServer(`The skill's \`${setting}\` for "${server.name}"`, names, listing.listed);
      for (const warning of warnings) request.warn(warning);
    }

    const bindings = server.declared ? request.connections.flat() : [];
    return listing.tools.filter(
      (tool) =>
        (pick.length === 0 || pick.includes(tool.remoteName)) &&
        !omit.includes(tool.remoteName) &&
        isAllowedByBindings(bindings, server.name, tool),
    );
  }

  /** The Expert did not ask for an offered server, so it can do without one that fails. */
  async function offeredTools(server: Server, request: ServerRequest): Promise<Tool[]> {
    try {
      const listing = await listTools(server, request.caller, server.name);
      await warnOfUnmatchedNames(server.name, server.name, listing, request);
      return listing.tools;
    } catch (error) {
      request.warn(`Going on without the offered server "${server.name}": ${messageOf(error)}`);
      return [];
    }
  }

  /** The declared connection that stands in for a skill's server: the one with its name, or with its command or URL. */
  function connectionFor(name: string, skill: ServerSkill): string | undefined {
    if (declared.has(name)) return name;
    const launch = launchOf(skill);
    return [...declared].find(([, connection]) => isSameServer(connection, launch))?.[0];
  }

  async function skillSettings(name: string, skill: ServerSkill): Promise<ConnectionConfig> {
    const launch = launchOf(skill);
    if (skill.type !== "mcpStdioSkill") return launch;

    const variables = skill.requiredEnv ?? [];
    const withheld = variables.find((key) => Object.hasOwn(config.secrets ?? {}, key));
    if (withheld !== undefined) {
      throw new ReinsError("DENIED", `The skill "${name}" asks for ${withheld}, whose value only the host may hold.`, {
        hint: `Declare its server as the connection "${name}", with \`sandbox: true\`. It then gets the placeholder.`,
      });
    }
    const env = Object.fromEntries(variables.map((key) => [key, readVariable(key, `The skill "${name}"`)]));
    for (const key of Object.keys(env)) addSecretsInVariable(parts.secrets, config, key);
    return { ...launch, env };
  }

  return {
    settingsOf,
    async tools(name, prefix, request) {
      const listing = await listTools(hostServer(name), request.caller, prefix);
      await warnOfUnmatchedNames(name, prefix, listing, request);
      return listing.tools.filter((tool) => isAllowedByBindings(request.connections.flat(), name, tool));
    },
    skill(name, skill) {
      const offer = offerBehind(settings, parts.secrets, name, skill);
      if (offer) {
        const server = { key: `offered:${name}`, name, settings: async () => offer };
        return { launch: describeOffer(offer), open: (request) => offeredTools(server, request) };
      }

      const connection = connectionFor(name, skill);
      if (connection !== undefined) return { open: (request) => skillTools(hostServer(connection), skill, request) };

      // Giving `launch` makes the engine ask a person first, since the operator has not declared this server.
      const launch = describeLaunch(skill);
      const server = { key: `skill:${name}:${launch}`, name, settings: () => skillSettings(name, skill) };
      return { launch, open: (request) => skillTools(server, skill, request) };
    },
    forgetFailures: sessions.forgetFailures,
    closeSessionsOf: sessions.closeOf,
    close: sessions.close,
  };
}
