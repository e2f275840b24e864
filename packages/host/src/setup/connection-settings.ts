import { resolve } from "node:path";
import { type ConnectionConfig, didYouMean, ReinsError, refuseErrors } from "@reins/core";
import { loadMcpServers } from "@reins/formats";
import type { Settings } from "./settings.ts";

/** A connection's settings, merged with the `.mcp.json` file that it names. `${NAME}` is not yet filled in. */
export async function readConnectionSettings(
  { config, baseDir }: Pick<Settings, "config" | "baseDir">,
  name: string,
): Promise<{ written: ConnectionConfig; warnings: string[] }> {
  const { file, server = name, ...own } = config.connections?.[name] ?? {};
  if (file === undefined) return { written: own, warnings: [] };

  const { value: servers = {}, problems, problemsByServer } = await loadMcpServers(resolve(baseDir, file));
  refuseErrors(problems);
  const usable = Object.keys(servers);

  // If the file has only one server, the connection need not name it. That does not hold if another entry is broken,
  // since the broken entry may be the one that was meant.
  const hasBroken = [...problemsByServer.values()].flat().some(({ severity }) => severity === "error");
  const usesOnlyServer = usable.length === 1 && server === name && !problemsByServer.has(server) && !hasBroken;
  const chosen = usesOnlyServer ? (usable[0] ?? server) : server;

  const serverProblems = problemsByServer.get(chosen) ?? [];
  refuseErrors(serverProblems);
  if (usable.includes(chosen)) {
    const warnings = serverProblems.map(({ message }) => `${file}, server "${chosen}": ${message}`);
    return { written: { ...servers[chosen], ...own }, warnings };
  }

  if (problemsByServer.has(chosen)) {
    throw new ReinsError("INVALID_INPUT", `${file} disables the server "${chosen}".`, { hint: "Enable it there." });
  }
  const hint = didYouMean(server, usable) ?? `Set \`server\` to one of: ${usable.join(", ")}.`;
  throw new ReinsError("INVALID_INPUT", `${file} has no server "${server}".`, { hint });
}
