import { type ConnectionConfig, ReinsError } from "@reins/core";
import { describeServer, type LoginRequest, type LoginStore } from "../setup.ts";
import { readAnyLogin, usesLogin } from "./saved.ts";

/** Signs in to a remote server by OAuth, and gives the scopes that were granted. */
export async function login(name: string, config: ConnectionConfig, request: LoginRequest): Promise<string[]> {
  if (!usesLogin(config)) {
    const reason = config.url ? "has credentials of its own" : "is a local server";
    throw new ReinsError("INVALID_INPUT", `The connection "${name}" ${reason}, so it has no sign-in.`, {
      hint: "A sign-in is for a connection with a url, and with no auth or `auth: { type: login }`.",
    });
  }
  const server = describeServer(name, config, { cwd: ".", env: {}, login: request.store });
  const { signIn } = await import("./sign-in.ts");
  return signIn(server, request);
}

/** Forgets a sign-in, also one made for an earlier url, and then asks the authorization server to revoke it. */
export async function logout(
  config: ConnectionConfig,
  store: LoginStore,
): Promise<{ wasSignedIn: boolean; revoked: boolean }> {
  if ((await store.read()) === undefined) return { wasSignedIn: false, revoked: false };
  const grant = await store.exclusively(async () => {
    const saved = await readAnyLogin(store);
    await store.write(undefined);
    return saved?.grant;
  });
  if (!grant) return { wasSignedIn: false, revoked: false };
  const { revoke } = await import("./revoke.ts");
  return { wasSignedIn: true, revoked: await revoke(grant, config) };
}
