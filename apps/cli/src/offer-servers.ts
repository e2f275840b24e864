// `init` offers the MCP servers of the repository's `.mcp.json`. None is started, and none is enabled without a yes.

import { statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type ConnectionConfig, didYouMean } from "@reins/core";
import { loadMcpServers } from "@reins/formats";
import { badInput, reportProblems } from "./errors.ts";
import { printStderr } from "./output.ts";
import { isYes } from "./terminal.ts";

export interface Offer {
  /** From the configuration's folder. */
  file: string;
  servers: Map<string, ConnectionConfig>;
  accepted: Set<string>;
}

/** `named` are the servers that `--mcp` accepts. Without any, and with `canAsk`, the person is asked about each. */
export async function offerServers(folder: string, named: string[], canAsk: boolean): Promise<Offer> {
  const path = findServersFile(resolve(folder));
  const { value = {}, problems = [] } = path ? await loadMcpServers(path) : {};
  reportProblems(problems.map((problem) => ({ ...problem, severity: "warning" })));
  const servers = new Map(Object.entries(value));

  const unknown = named.find((name) => !servers.has(name));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, servers.keys()) ?? `It has: ${[...servers.keys()].join(", ") || "none"}.`;
    throw badInput(`.mcp.json has no usable server "${unknown}".`, hint);
  }
  const shouldAsk = canAsk && named.length === 0 && servers.size > 0;
  const accepted = new Set(shouldAsk ? await askAboutEach(servers) : named);
  return { file: path ? relative(folder, path) : "", servers, accepted };
}

/** The folder's own, or else that of the repository around it. */
function findServersFile(folder: string): string | undefined {
  const folders = [folder];
  for (const each of folders) {
    const isRoot = statSync(join(each, ".git"), { throwIfNoEntry: false }) !== undefined;
    if (isRoot) return folders.map((candidate) => join(candidate, ".mcp.json")).find(isFile);
    if (dirname(each) !== each) folders.push(dirname(each));
  }
  return [join(folder, ".mcp.json")].find(isFile);
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

async function askAboutEach(servers: Offer["servers"]): Promise<string[]> {
  const accepted: string[] = [];
  const terminal = createInterface({ input: process.stdin, terminal: false });
  const lines = terminal[Symbol.asyncIterator]();
  for (const [name, server] of servers) {
    printStderr(`.mcp.json has the server ${describeServer(name, server)}`);
    process.stderr.write("Let agents use it? [y/N] ");
    const { value: answer = "" } = await lines.next();
    if (isYes(answer)) accepted.push(name);
  }
  terminal.close();
  return accepted;
}

/** All that a yes agrees to. Variables and headers are given by name, since their values may be secrets. */
function describeServer(name: string, { command, args = [], url, env, headers }: ConnectionConfig): string {
  const what = url ? `is at ${JSON.stringify(url)}` : `runs ${JSON.stringify([command, ...args].join(" "))}`;
  const settings = Object.keys({ ...env, ...headers });
  const given = settings.length > 0 ? `, with ${JSON.stringify(settings.join(", "))}` : "";
  return `${JSON.stringify(name)}, which ${what}${url ? "" : " outside the sandbox"}${given}.`;
}

function entryOf(name: string, file: string): string {
  return `  ${JSON.stringify(name)}: { file: ${JSON.stringify(file)} }`;
}

/** The `connections` of a new configuration. A server that was not accepted is there as a comment. */
export function connectionsYaml({ file, servers, accepted }: Offer): string {
  if (servers.size === 0) return "";
  const entries = [...servers.keys()].map((name) => (accepted.has(name) ? "" : "# ") + entryOf(name, file));
  const key = accepted.size > 0 ? "connections:" : "# connections:";
  return ["", "# The servers of .mcp.json. Only those that are not commented out are used.", key, ...entries, ""].join(
    "\n",
  );
}

/** Says how to enable each server that the configuration does not have. */
export function printOffer({ file, servers, accepted }: Offer, config: string): void {
  const others = [...servers].filter(([name]) => !accepted.has(name));
  if (others.length === 0) return;
  printStderr(
    `\n.mcp.json has servers that init did not enable. To use one, put its line under connections in ${config}:`,
  );
  for (const [name, server] of others) printStderr(`${entryOf(name, file)}   # ${describeServer(name, server)}`);
}
