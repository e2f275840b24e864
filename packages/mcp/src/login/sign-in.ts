import { randomBytes } from "node:crypto";
import {
  auth,
  computeScopeUnion,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
  IssuerMismatchError,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from "@modelcontextprotocol/client";
import { ReinsError } from "@reins/core";
import { authFetch, backgroundFetch } from "../background-fetch.ts";
import { loginFailure } from "../failure.ts";
import { quote } from "../remote-tool.ts";
import { openSession } from "../session.ts";
import { type LoginRequest, registerSecret, type Server } from "../setup.ts";
import { abortable } from "../waiting.ts";
import { isProtected } from "./protected.ts";
import { listenForRedirect, readPastedRedirect } from "./redirect.ts";
import { type Grant, readLogin, renewalTime, writeLogin } from "./saved.ts";

type Challenge = ReturnType<typeof extractWWWAuthenticateParams>;
type Settings = Partial<Extract<Server["config"]["auth"], { type: "login" }>>;

/** What the SDK hands over in the course of one sign-in. */
interface Progress {
  page?: URL;
  verifier?: string;
  discovery?: OAuthDiscoveryState;
  resource?: string;
  client?: Grant["client"];
  tokens?: Parameters<OAuthClientProvider["saveTokens"]>[0];
}

/** Signs in and saves the tokens. An earlier sign-in stays as it is until this one has succeeded. */
export async function signIn(server: Server, { store, open, signal }: LoginRequest): Promise<string[]> {
  const { url = "", auth: configured } = server.config;
  const settings: Settings = configured?.type === "login" ? configured : {};
  if (!isProtected(new URL(url))) {
    throw new ReinsError("INVALID_INPUT", `The connection "${server.name}" would send its token unencrypted.`, {
      hint: "Use an https url.",
    });
  }
  const challenge = await challengeOf(server, signal);
  const earlier = await readLogin(store, url);
  const stepUp = earlier?.wantedScope && computeScopeUnion(earlier.grant?.scope, earlier.wantedScope);
  const scope = computeScopeUnion(settings.scopes?.join(" ") ?? challenge.scope, stepUp);

  const state = randomBytes(32).toString("base64url");
  const listener = await listenForRedirect(state, settings.port);
  const progress: Progress = {};
  const provider = providerOf(settings, { redirectUrl: listener.url, state }, progress);
  const options = { serverUrl: url, resourceMetadataUrl: challenge.resourceMetadataUrl, scope, fetchFn: authFetch };

  async function authorize(): Promise<Grant> {
    await auth(provider, options).catch(async (error) => {
      progress.discovery = await discoverOnOwnOrigin(url, error);
      await auth(provider, options);
    });
    const { page } = progress;
    // The server chose this address, and a browser would also open a file or another program.
    if (!page || !isProtected(page)) throw new Error("its sign-in page is not an https address");
    signal.throwIfAborted();
    const pasted = (async () => {
      const text = await open(page.href);
      return typeof text === "string" ? readPastedRedirect(text, state) : listener.received;
    })();
    const query = await Promise.race([listener.received, pasted]);
    const code = query.get("code");
    if (!code) throw new Error(`it was refused with ${quote(query.get("error") ?? "no code")}`);
    registerSecret(server, code);
    await auth(provider, { ...options, authorizationCode: code, iss: query.get("iss") ?? undefined });
    return grantOf(progress, settings);
  }

  try {
    const grant = await abortable(authorize(), signal);
    await store.exclusively(() => writeLogin(store, { url, grant, wantedScope: earlier?.wantedScope }));
    return grant.scope?.split(" ") ?? [];
  } catch (error) {
    signal.throwIfAborted();
    throw ReinsError.is(error) ? error : loginFailure(server, error);
  } finally {
    listener.close();
  }
}

/**
 * A server of the 2025-03-26 protocol is its own authorization server, and may name an issuer with a path. The SDK
 * refuses that. It is accepted within the server's origin, where it cannot pose as anyone else. Otherwise throws `error`.
 */
async function discoverOnOwnOrigin(url: string, error: unknown): Promise<OAuthDiscoveryState> {
  if (!(error instanceof IssuerMismatchError)) throw error;
  const found = await discoverOAuthServerInfo(url, { fetchFn: authFetch, skipIssuerMetadataValidation: true });
  const issuer = URL.parse(found.authorizationServerMetadata?.issuer ?? "");
  if (found.resourceMetadata || issuer?.origin !== new URL(url).origin) throw error;
  return found;
}

/** What the server says to a client with no token. One that lets it in may still offer a sign-in. */
async function challengeOf(server: Server, signal: AbortSignal): Promise<Challenge> {
  let challenge: Challenge | undefined;
  const fetch: FetchLike = async (address, init) => {
    const response = await backgroundFetch(address, init);
    if (response.status === 401) challenge ??= extractWWWAuthenticateParams(response);
    return response;
  };
  try {
    const session = await openSession(server, { fetch }, signal);
    await session.close();
  } catch (error) {
    signal.throwIfAborted();
    if (!challenge) throw error;
  }
  return challenge ?? {};
}

function providerOf(
  { clientId, clientSecret, clientMetadataUrl, issuer }: Settings,
  { redirectUrl, state }: { redirectUrl: string; state: string },
  progress: Progress,
): OAuthClientProvider {
  const withoutSlash = (address: string): string => address.replace(/\/$/, "");
  return {
    sdkLogger: {},
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: {
      client_name: "Reins",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: clientSecret ? undefined : "none",
    },
    state: () => state,
    clientInformation(context) {
      const found = context?.issuer ?? "";
      if (issuer && withoutSlash(issuer) !== withoutSlash(found)) {
        throw new Error(`it names the authorization server ${quote(found)}, which is not auth.issuer`);
      }
      if (clientId) progress.client ??= { client_id: clientId, client_secret: clientSecret };
      return progress.client;
    },
    saveClientInformation(client) {
      progress.client = client;
    },
    tokens: () => undefined,
    saveTokens(tokens) {
      progress.tokens = tokens;
    },
    redirectToAuthorization(page) {
      progress.page = page;
    },
    codeVerifier: () => progress.verifier ?? "",
    saveCodeVerifier(verifier) {
      progress.verifier = verifier;
    },
    discoveryState: () => progress.discovery,
    saveDiscoveryState(discovery) {
      progress.discovery = discovery;
    },
    saveResourceUrl(resource) {
      progress.resource = resource;
    },
  };
}

function grantOf({ page, discovery, resource, client, tokens }: Progress, { clientId }: Settings): Grant {
  if (!discovery || !client || !tokens) throw new Error("it gave no token");
  return {
    discovery,
    resource,
    client: clientId ? { client_id: clientId } : client,
    scope: tokens.scope || page?.searchParams.get("scope") || undefined,
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token,
    renewAt: renewalTime(tokens.expires_in),
  };
}
