import type { OAuthDiscoveryState } from "@modelcontextprotocol/client";
import type { ConnectionConfig } from "@reins/core";
import type { LoginStore } from "../setup.ts";

export interface SavedLogin {
  /** The only address that the access token is sent to. */
  url: string;
  /** What the server has refused a request for, which the next sign-in asks for too. */
  wantedScope?: string;
  grant?: Grant;
}

export interface Grant {
  /** As it was at the sign-in, so that the MCP server cannot later name another place for the refresh token. */
  discovery: OAuthDiscoveryState;
  resource?: string;
  client: { client_id: string; client_secret?: string };
  scope?: string;
  accessToken: string;
  refreshToken?: string;
  /** When to stop using the access token. */
  renewAt?: number;
}

/** A connection with no other credentials uses a sign-in, if there is one. */
export function usesLogin({ url, auth, headers = {} }: ConnectionConfig): boolean {
  if (auth) return auth.type === "login";
  return url !== undefined && !Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
}

/** A damaged file counts as no sign-in, and the next one replaces it. */
export async function readAnyLogin(store: LoginStore): Promise<SavedLogin | undefined> {
  const text = await store.read();
  try {
    const saved: SavedLogin = JSON.parse(text ?? "");
    const isWhole = !saved.grant || (typeof saved.grant.accessToken === "string" && saved.grant.discovery);
    return typeof saved.url === "string" && isWhole ? saved : undefined;
  } catch {
    return undefined;
  }
}

/** The sign-in, if it was made for this very address. */
export async function readLogin(store: LoginStore, url: string): Promise<SavedLogin | undefined> {
  const saved = await readAnyLogin(store);
  return saved?.url === url ? saved : undefined;
}

export function writeLogin(store: LoginStore, login: SavedLogin): Promise<void> {
  return store.write(JSON.stringify(login, null, 2));
}

const renewEarlyMs = 30_000;

export function renewalTime(lifetimeSeconds: number | undefined): number | undefined {
  if (!lifetimeSeconds) return undefined;
  const lifetimeMs = lifetimeSeconds * 1000;
  return Date.now() + Math.max(lifetimeMs - renewEarlyMs, lifetimeMs / 2);
}

/** A secret from the configuration is not saved with the sign-in. */
export function clientOf({ client }: Grant, { auth }: ConnectionConfig): Grant["client"] {
  const isConfigured = auth?.type === "login" && auth.clientId === client.client_id;
  return isConfigured ? { ...client, client_secret: auth.clientSecret } : client;
}
