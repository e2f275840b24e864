const networkVariable = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(FILE|DIR))$/i;
const proxyVariables = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"];

/** A variable in either letter case. Lower case wins, as it does for curl and Node. */
export function readEitherCase(env: NodeJS.ProcessEnv, name: string): { name: string; value: string } | undefined {
  for (const spelling of [name.toLowerCase(), name]) {
    const value = env[spelling]?.trim();
    if (value) return { name: spelling, value };
  }
  return undefined;
}

/** The proxy and certificate settings for a child process: this process's, unless `configured` has its own. */
export function networkEnvironment(configured: Record<string, string> = {}): Record<string, string> {
  // Otherwise an inherited `https_proxy` would outrank a configured `HTTPS_PROXY`.
  const replaced = new Set(Object.keys(configured).map((name) => name.toUpperCase()));
  const inherited = Object.entries(process.env).filter(([name]) => !replaced.has(name.toUpperCase()));
  const env: Record<string, string> = {};
  for (const [name, value] of [...inherited, ...Object.entries(configured)]) {
    if (value !== undefined && networkVariable.test(name)) env[name] = value;
  }
  if (!proxyVariables.some((name) => readEitherCase(env, name))) return env;

  // Not every program bypasses the proxy for loopback, so it is listed. `*` stays alone, as some programs require.
  const listed = readEitherCase(env, "NO_PROXY")?.value;
  const direct = listed === "*" ? listed : [listed, "127.0.0.1", "localhost", "::1"].filter(Boolean).join(",");
  return { ...env, NO_PROXY: direct, no_proxy: direct };
}
