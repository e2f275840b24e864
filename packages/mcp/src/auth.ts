import {
  type AuthProvider,
  ClientCredentialsProvider,
  CrossAppAccessProvider,
  type FetchLike,
  type OAuthClientProvider,
  PrivateKeyJwtProvider,
  requestJwtAuthorizationGrant,
} from "@modelcontextprotocol/client";
import { authFetch, backgroundFetch } from "./background-fetch.ts";
import { usesLogin } from "./login/saved.ts";
import { signedFetch } from "./login/signed-fetch.ts";
import { registerSecret, type Server } from "./setup.ts";

/** How a transport's requests get their credentials. */
export interface Auth {
  fetch: FetchLike;
  authProvider?: AuthProvider | OAuthClientProvider;
}

export function authFor(server: Server): Auth {
  const { login } = server.setup;
  if (login && usesLogin(server.config)) return { fetch: signedFetch(server, login) };
  return { fetch: backgroundFetch, authProvider: providerFor(server) };
}

function providerFor(server: Server): Auth["authProvider"] {
  const { name, config, setup } = server;
  const { auth } = config;
  if (auth?.type === "bearer") return { token: async () => auth.token };

  if (auth?.type === "oauth") {
    let token: string | undefined;
    return {
      async token() {
        token ??= registerSecret(
          server,
          (await setup.credentials?.({ connection: name, profile: auth.profile })) ?? "",
        );
        return token;
      },
      async onUnauthorized() {
        token = undefined;
      },
    };
  }

  const provider = unattendedProvider(server);
  if (!provider) return undefined;
  const saveTokens = provider.saveTokens.bind(provider);
  provider.saveTokens = (tokens) => {
    registerSecret(server, tokens.access_token);
    if (tokens.refresh_token) registerSecret(server, tokens.refresh_token);
    return saveTokens(tokens);
  };
  return provider;
}

/** The SDK's client for a grant that needs no person. */
function unattendedProvider(server: Server): OAuthClientProvider | undefined {
  const { auth } = server.config;
  if (!auth || !("clientId" in auth) || auth.type === "login") return undefined;
  const client = { clientId: auth.clientId, expectedIssuer: auth.issuer, logger: {} };

  if (auth.type === "cross_app") {
    return new CrossAppAccessProvider({
      ...client,
      clientSecret: auth.clientSecret,
      async assertion({ authorizationServerUrl, resourceUrl, scope }) {
        const { jwtAuthGrant } = await requestJwtAuthorizationGrant({
          tokenEndpoint: auth.idpTokenUrl,
          clientId: auth.idpClientId,
          clientSecret: auth.idpClientSecret,
          idToken: auth.idToken,
          audience: authorizationServerUrl,
          resource: resourceUrl,
          scope,
          fetchFn: authFetch,
        });
        return registerSecret(server, jwtAuthGrant);
      },
    });
  }

  const scope = auth.scopes?.join(" ");
  if (auth.type === "client_credentials") {
    return new ClientCredentialsProvider({ ...client, scope, clientSecret: auth.clientSecret });
  }
  return new PrivateKeyJwtProvider({ ...client, scope, privateKey: auth.privateKey, algorithm: auth.algorithm });
}
