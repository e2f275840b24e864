import { type AuthProvider, ClientCredentialsProvider, type OAuthClientProvider } from "@modelcontextprotocol/client";
import type { Server } from "./setup.ts";

export type Auth = AuthProvider | OAuthClientProvider;

export function authProviderFor({ name, config: { auth }, setup, secrets }: Server): Auth | undefined {
  function registerSecret(secret: string): string {
    if (secret && !secrets.has(secret)) setup.onSecret?.(secret);
    secrets.add(secret);
    return secret;
  }

  if (auth?.type === "bearer") return { token: async () => auth.token };

  if (auth?.type === "oauth") {
    let token: string | undefined;
    return {
      async token() {
        token ??= registerSecret((await setup.credentials?.({ connection: name, profile: auth.profile })) ?? "");
        return token;
      },
      async onUnauthorized() {
        token = undefined;
      },
    };
  }

  if (auth?.type !== "client_credentials") return undefined;
  const provider = new ClientCredentialsProvider({
    clientId: auth.clientId,
    clientSecret: auth.clientSecret,
    scope: auth.scopes?.join(" "),
    expectedIssuer: auth.issuer,
    logger: {},
  });
  const saveTokens = provider.saveTokens.bind(provider);
  provider.saveTokens = (tokens) => {
    registerSecret(tokens.access_token);
    if (tokens.refresh_token) registerSecret(tokens.refresh_token);
    saveTokens(tokens);
  };
  return provider;
}
