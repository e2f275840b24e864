// An MCP server that a client offers becomes a skill of the Expert, so it is asked for and recorded as a skill's is.
// Its variables and headers stay in this process.
import { isDeepStrictEqual } from "node:util";
import type { Expert, Problem } from "@reins/core";
import type { Secrets, ServerSkill } from "@reins/engine";
import type { OfferedServer } from "../options.ts";
import { isInline } from "./compute.ts";
import type { Settings } from "./settings.ts";
import { commandLineOf, isSameServer } from "./skill-servers.ts";

function skillOf(server: OfferedServer, secrets: Secrets): ServerSkill {
  if ("url" in server) return { type: "mcpSseSkill", endpoint: secrets.redact(server.url) };
  const args = (server.args ?? []).map((word) => secrets.redact(word));
  return { type: "mcpStdioSkill", command: server.command, args };
}

/** Adds the offered servers to a pinned Expert. Gives a warning for each that it leaves out. */
export function addOfferedServers(settings: Settings, secrets: Secrets, expert: Expert): Problem[] {
  const warnings: Problem[] = [];
  for (const [name, server] of Object.entries(settings.opened?.offeredServers ?? {})) {
    const why = whyNotAsked(settings, expert, name, server);
    if (why) warnings.push({ severity: "warning", message: `The offered MCP server "${name}" is not used: ${why}.` });
    else expert.skills = { ...expert.skills, [name]: skillOf(server, secrets) };
  }
  return warnings;
}

function whyNotAsked(settings: Settings, expert: Expert, name: string, server: OfferedServer): string | undefined {
  // A skill would be given that connection unasked, and an offer must give the Expert nothing by itself.
  const declared = Object.entries(settings.config.connections ?? {});
  const [same] = declared.find(([key, connection]) => key === name || isSameServer(connection, server)) ?? [];
  if (same !== undefined) return `the host has the connection "${same}", whose tools the Expert gets if it asks`;
  if (Object.hasOwn(expert.skills, name)) return "the Expert has a skill of that name";
  if (!isInline(settings)) return "the run is on a worker. Add the server under `connections`";
  return undefined;
}

/** The offered server that a pinned skill stands for, if it stands for one. */
export function offerBehind(
  { opened }: Settings,
  secrets: Secrets,
  name: string,
  skill: ServerSkill,
): OfferedServer | undefined {
  const [, server] = Object.entries(opened?.offeredServers ?? {}).find(([key]) => key === name) ?? [];
  return server && isDeepStrictEqual(skillOf(server, secrets), skill) ? server : undefined;
}

/** What the person is shown. Variables and headers are given by name, since their values may be secrets. */
export function describeOffer(server: OfferedServer): string {
  const isRemote = "url" in server;
  const given = Object.keys((isRemote ? server.headers : server.env) ?? {});
  const lines = isRemote ? [server.url] : [commandLineOf(server), "It runs outside the sandbox."];
  if (given.length > 0) lines.push(`It is given ${given.join(", ")}.`);
  return [...lines, "Your editor or client offered it."].join("\n");
}
