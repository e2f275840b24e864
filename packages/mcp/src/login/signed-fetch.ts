import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  OAuthError,
  refreshAuthorization,
} from "@modelcontextprotocol/client";
import { messageOf } from "@reins/core";
import { authFetch, backgroundFetch } from "../background-fetch.ts";
import { RenewalError } from "../failure.ts";
import { type LoginStore, registerSecret, type Server } from "../setup.ts";
import { clientOf, type Grant, readLogin, renewalTime, writeLogin } from "./saved.ts";

/** The errors by which an authorization server says that the sign-in is over. After any other it may still work. */
const endsLogin = ["invalid_grant", "invalid_client", "unauthorized_client"];

/**
 * A `fetch` that sends the saved access token, and renews it. The sign-in is read for each request, so that what
 * another process does to it holds at once. It never starts a sign-in: a refusal goes back to the caller.
 */
export function signedFetch(server: Server, store: LoginStore): FetchLike {
  const { url = "" } = server.config;
  const { origin } = new URL(url);

  function noteSecrets(grant: Grant | undefined): void {
    for (const secret of [grant?.client.client_secret, grant?.refreshToken, grant?.accessToken]) {
      if (secret) registerSecret(server, secret);
    }
  }

  /** A refresh token may be good for one use, and a second use may end the sign-in. So one process renews at a time. */
  function renew(stale: Grant): Promise<Grant | undefined> {
    return store.exclusively(async () => {
      const saved = await readLogin(store, url);
      if (!saved?.grant?.refreshToken || saved.grant.accessToken !== stale.accessToken) return saved?.grant;
      const grant = await refreshed(server, saved.grant, saved.grant.refreshToken);
      await writeLogin(store, { ...saved, grant });
      return grant;
    });
  }

  function send(address: string | URL, init: RequestInit | undefined, grant: Grant | undefined): Promise<Response> {
    noteSecrets(grant);
    const headers = new Headers(init?.headers);
    if (grant) headers.set("authorization", `Bearer ${grant.accessToken}`);
    return backgroundFetch(address, { ...init, headers });
  }

  async function noteWantedScope(response: Response): Promise<void> {
    const { scope, error } = extractWWWAuthenticateParams(response);
    if (!scope || (response.status === 403 && error !== "insufficient_scope")) return;
    await store.exclusively(async () => {
      const saved = await readLogin(store, url);
      // Nothing is kept for someone who has never signed in here.
      if (saved) await writeLogin(store, { ...saved, wantedScope: computeScopeUnion(saved.wantedScope, scope) });
    });
  }

  return async (address, init) => {
    if (new URL(address).origin !== origin) return backgroundFetch(address, init);
    let grant = (await readLogin(store, url))?.grant;
    noteSecrets(grant);
    if (grant?.refreshToken && (grant.renewAt ?? Infinity) <= Date.now()) grant = await renew(grant);

    let response = await send(address, init, grant);
    if (!grant) return response;
    const renewed = response.status === 401 ? await renew(grant) : undefined;
    if (renewed && renewed.accessToken !== grant.accessToken) {
      // The server refused the request before it ran, so even a write can be sent again.
      await response.body?.cancel();
      response = await send(address, init, renewed);
    }
    if (response.status === 401 || response.status === 403) await noteWantedScope(response);
    return response;
  };
}

async function refreshed({ config }: Server, grant: Grant, refreshToken: string): Promise<Grant | undefined> {
  try {
    const tokens = await refreshAuthorization(grant.discovery.authorizationServerUrl, {
      metadata: grant.discovery.authorizationServerMetadata,
      clientInformation: clientOf(grant, config),
      refreshToken,
      resource: grant.resource,
      fetchFn: authFetch,
    });
    return {
      ...grant,
      accessToken: tokens.access_token,
      refreshToken: tokens.refresh_token ?? refreshToken,
      renewAt: renewalTime(tokens.expires_in),
    };
  } catch (error) {
    if (error instanceof OAuthError && endsLogin.includes(error.code)) return undefined;
    throw new RenewalError(`its sign-in could not be renewed: ${messageOf(error)}`);
  }
}
