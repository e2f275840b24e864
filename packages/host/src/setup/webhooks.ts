// Matches URLs against the patterns in `webhooks.allow`.
import { matchesWildcard } from "@reins/core";

const patternParts = /^(\*|https?):\/\/(\[[^\]]*\]|[^/:]*)(?::(\d+|\*))?(\/.*)?$/i;
const defaultPorts: Record<string, string> = { "http:": "80", "https:": "443" };

export function isUrlPattern(pattern: string): boolean {
  return pattern === "*" || patternParts.test(pattern);
}

/** Scheme, host, port and path are matched separately, so that a `*` in one cannot reach into another. */
export function matchesUrl(pattern: string, url: URL): boolean {
  if (pattern === "*") return true;
  const [, scheme, host = "", port, path] = patternParts.exec(pattern) ?? [];
  if (scheme === undefined || !matchesWildcard(`${scheme.toLowerCase()}:`, url.protocol)) return false;
  if (!matchesWildcard(host.toLowerCase(), url.hostname)) return false;

  const defaultPort = defaultPorts[url.protocol] ?? "";
  const portPattern = port ?? (host === "*" ? "*" : defaultPort);
  if (!matchesWildcard(portPattern, url.port || defaultPort)) return false;

  // A pattern that has no path and ends in `*`, such as `https://*`, allows every path.
  if (path === undefined) return (port ?? host).endsWith("*") || url.pathname === "/";
  return matchesWildcard(path, path.includes("?") ? url.pathname + url.search : url.pathname);
}
