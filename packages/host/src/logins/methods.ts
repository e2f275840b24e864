// The host's `login` and `logout`.
import { type AgentPrincipal, didYouMean, ReinsError } from "@reins/core";
import type { LoginStore } from "@reins/mcp";
import type { LoginOptions, LoginResult, LogoutResult } from "../api/logins.ts";
import { importPackage } from "../setup/packages.ts";
import type { Parts } from "../setup/parts.ts";
import { loginStore } from "./files.ts";

const patienceMs = 600_000;

function storeOf({ settings }: Parts, connection: string, principal: AgentPrincipal): LoginStore {
  const { connections = {} } = settings.config;
  if (!Object.hasOwn(connections, connection)) {
    throw new ReinsError("INVALID_INPUT", `The host has no connection "${connection}".`, {
      hint: didYouMean(connection, Object.keys(connections)) ?? "Add it under `connections` in the host configuration.",
    });
  }
  const isShared = connections[connection]?.shared === true;
  if (isShared && principal.tenant !== undefined) {
    throw new ReinsError("DENIED", `The connection "${connection}" is shared, so its sign-in is not one tenant's.`, {
      hint: "Sign in or out on the host itself, with no tenant.",
    });
  }
  return loginStore(settings.baseDir, connection, isShared ? undefined : principal);
}

export async function login(
  parts: Parts,
  connection: string,
  principal: AgentPrincipal,
  options: LoginOptions | undefined,
): Promise<LoginResult> {
  const store = storeOf(parts, connection, principal);
  if (typeof options?.open !== "function") {
    throw new ReinsError("INVALID_INPUT", "login needs the option `open`, which shows a person the sign-in page.");
  }
  const { open, signal = AbortSignal.timeout(patienceMs) } = options;
  const mcp = await importPackage("@reins/mcp", parts.settings.baseDir);
  const config = await parts.connections.settingsOf(connection);
  try {
    const scopes = await mcp.login(connection, config, { store, open, signal });
    parts.connections.forgetFailures();
    return { connection, scopes };
  } catch (error) {
    if (error !== signal.reason || options.signal) throw error;
    throw new ReinsError("CONNECTION_FAILED", `Nobody finished the sign-in to "${connection}" within ten minutes.`, {
      hint: "Sign in again.",
    });
  }
}

export async function logout(parts: Parts, connection: string, principal: AgentPrincipal): Promise<LogoutResult> {
  const store = storeOf(parts, connection, principal);
  const mcp = await importPackage("@reins/mcp", parts.settings.baseDir);
  // Settings that no longer load must not keep anyone signed in.
  const config = await parts.connections.settingsOf(connection).catch(() => ({}));
  return { connection, ...(await mcp.logout(config, store)) };
}
