import { matchesWildcard } from "@reins/core";

const patternParts = /^(\*|https?):\/\/(\[[^\]]*\]|[^/:]*)(?::(\d+|\*))?(\/.*)?$/i;
const usualPorts: Record<string, string> = { "http:": "80", "https:": "443" };

export function isUrlPattern(pattern: string): boolean {
  return pattern === "*" || patternParts.test(pattern);
}

/** Scheme, host, port and path are matched apart, so that a `*` in one cannot reach into another. */
export function matchesUrl(pattern: string, url: URL): boolean {
  if (pattern === "*") return true;
  const [, scheme, host = "", port, path] = patternParts.exec(pattern) ?? [];
  if (scheme === undefined || !matchesWildcard(`${scheme.toLowerCase()}:`, url.protocol)) return false;
  const usual = usualPorts[url.protocol] ?? "";
  const anyPath = path === undefined && (port ?? host).endsWith("*");
  return (
    matchesWildcard(host.toLowerCase(), url.hostname) &&
    matchesWildcard(port ?? (host === "*" ? "*" : usual), url.port || usual) &&
    (anyPath || matchesWildcard(path ?? "/", path?.includes("?") ? url.pathname + url.search : url.pathname))
  );
}
