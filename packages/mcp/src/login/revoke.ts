import { selectClientAuthMethod } from "@modelcontextprotocol/client";
import type { ConnectionConfig } from "@reins/core";
import { authFetch } from "../background-fetch.ts";
import { isProtected } from "./protected.ts";
import { clientOf, type Grant } from "./saved.ts";

/** Asks the authorization server to end a sign-in (RFC 7009), and says whether it did. */
export async function revoke(grant: Grant, config: ConnectionConfig): Promise<boolean> {
  const metadata = grant.discovery.authorizationServerMetadata;
  const endpoint = metadata && "revocation_endpoint" in metadata ? metadata.revocation_endpoint : undefined;
  const address = typeof endpoint === "string" ? URL.parse(endpoint) : null;
  if (!address || !isProtected(address)) return false;

  const client = clientOf(grant, config);
  const { client_id: id, client_secret: secret = "" } = client;
  const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
  const body = new URLSearchParams({ token: grant.refreshToken ?? grant.accessToken });
  const headers = new Headers({ "content-type": "application/x-www-form-urlencoded" });
  if (method === "client_secret_basic") headers.set("authorization", `Basic ${btoa(`${id}:${secret}`)}`);
  else body.set("client_id", id);
  if (method === "client_secret_post") body.set("client_secret", secret);

  const response = await authFetch(address, { method: "POST", headers, body }).catch(() => undefined);
  return response?.ok ?? false;
}
