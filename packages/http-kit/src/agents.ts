import type { Agent, AgentOptions } from "node:http";
import { ReinsError } from "@reins/core";
import type { ProxyServer } from "./proxy.ts";

/** Many servers close an idle connection after five seconds, so the pool drops it sooner. Open requests are not affected. */
const idleSocketMs = 4000;

const agents = new Map<string, Agent>();

/** Imported on first use, to keep these modules out of start-up. */
export function moduleFor(url: URL): Promise<typeof import("node:http") | typeof import("node:https")> {
  return url.protocol === "https:" ? import("node:https") : import("node:http");
}

/** The pool of connections for a protocol and a proxy. Node's global agents are left to the application. */
export async function agentFor(url: URL, proxy: ProxyServer | undefined): Promise<Agent> {
  const { Agent } = await moduleFor(url);
  const key = `${url.protocol} ${proxy?.url.href}`;
  const existing = agents.get(key);
  if (existing) return existing;
  const agent = new Agent({ keepAlive: true, timeout: idleSocketMs, ...(proxy && proxyAgentOptions(proxy)) });
  agents.set(key, agent);
  return agent;
}

/** Makes one of Node's agents send every request through the proxy. */
export function proxyAgentOptions({ url, variable }: ProxyServer): AgentOptions {
  // An older Node would ignore the option, and connect directly.
  if (!process.allowedNodeEnvironmentFlags.has("--use-env-proxy")) {
    throw new ReinsError("CONNECTION_FAILED", `Node ${process.versions.node} cannot use the proxy in ${variable}`, {
      hint: "Upgrade to Node 22.21, 24.5 or later, or list the host in NO_PROXY (in no_proxy, if that is set).",
    });
  }
  return { proxyEnv: { HTTP_PROXY: url.href, HTTPS_PROXY: url.href } };
}
