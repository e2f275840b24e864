// An Expert's skill may bring its own MCP server, which a person must approve before the host starts it.
import type { ConnectionConfig } from "@reins/core";
import type { ServerSkill } from "@reins/engine";

/** The connection settings that start or reach a skill's server. */
export function launchOf(skill: ServerSkill): ConnectionConfig {
  if (skill.type === "mcpSseSkill") return { url: skill.endpoint, transport: "sse" };

  const args = skill.packageName ? [skill.packageName] : (skill.args ?? []);
  // Without `-y`, npx would stop to ask before it installs the package.
  const needsYes = skill.command === "npx" && !args.includes("-y");
  return { command: skill.command, args: needsYes ? ["-y", ...args] : args };
}

export function isSameServer(a: ConnectionConfig, b: ConnectionConfig): boolean {
  const keyOf = ({ url, command, args = [] }: ConnectionConfig): string => JSON.stringify([url, command, args]);
  return keyOf(a) === keyOf(b);
}

/** What the person is shown when asked to approve a skill's server. */
export function describeLaunch(skill: ServerSkill): string {
  const launch = launchOf(skill);
  const lines = [launch.url ?? `${commandLineOf(launch)}\nIt runs outside the sandbox.`];

  if (skill.type === "mcpStdioSkill" && skill.requiredEnv?.length) {
    lines.push(`It is given ${skill.requiredEnv.join(", ")}.`);
  }
  if (skill.allowedDomains?.length) {
    lines.push(`Its allowedDomains (${skill.allowedDomains.join(", ")}) are not enforced.`);
  }
  return lines.join("\n");
}

export function commandLineOf({ command = "", args = [] }: ConnectionConfig): string {
  return [command, ...args].map(quoteIfNeeded).join(" ");
}

function quoteIfNeeded(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word);
}
