import { ReinsError } from "@reins/core";
import { readEitherCase } from "./environment.ts";
import { isDirect } from "./no-proxy.ts";

export interface ProxyServer {
  /** Includes the credentials, so it must never be shown. */
  url: URL;
  /** The environment variable that names the proxy. */
  variable: string;
  /** The variable that lists the hosts to reach directly, in the letter case that takes effect. */
  directVariable: string;
  /** For messages. It holds no credential. */
  description: string;
}

/** The proxy that the environment names for a URL, if any. Throws if that setting cannot be used. */
export function proxyFor(target: URL, env: NodeJS.ProcessEnv = process.env): ProxyServer | undefined {
  const setting = readEitherCase(env, target.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
  const direct = readEitherCase(env, "NO_PROXY");
  if (!setting || isDirect(target, direct?.value ?? "")) return undefined;
  const url = parseProxyUrl(setting.value);
  if (!url) {
    // The value is not quoted, since there is no telling which part of it is the password.
    throw new ReinsError("CONNECTION_FAILED", `${setting.name} is not the address of an HTTP or HTTPS proxy`, {
      hint: "Write it like http://user:password@proxy.example.com:8080, with the password percent-encoded. SOCKS is not supported.",
    });
  }
  return {
    url,
    variable: setting.name,
    directVariable: direct?.name ?? "NO_PROXY",
    description: `the proxy ${url.origin} that ${setting.name} names`,
  };
}

/** The passwords in the proxy variables, as written and decoded, so that they can be redacted. */
export function proxyPasswords(env: NodeJS.ProcessEnv = process.env): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    if (!/^(HTTPS?|ALL)_PROXY$/i.test(name)) return [];
    const written = /^[^:]*:(.+)@/.exec(value.trim().replace(/^\w+:\/\//, ""))?.[1];
    if (!written) return [];
    // A password that is an ordinary word turns up in ordinary text, so it is a secret only where it stands in a URL.
    return /^[A-Za-z][a-z]*$/.test(written) ? [`:${written}@`] : [written, percentDecoded(written) ?? written];
  });
}

function parseProxyUrl(value: string): URL | undefined {
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  // A bare `/`, `?` or `#` in a password ends the address early, and what came before it would pass for the host.
  if (`${url.pathname}${url.search}${url.hash}`.includes("@")) return undefined;
  return percentDecoded(`${url.username}:${url.password}`) === undefined ? undefined : url;
}

function percentDecoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}
