import { CallerError } from "./errors.ts";

/**
 * A browser sends the user's cookies with a request from any site's page, so such a request must change nothing.
 * One with neither header does not come from a browser.
 */
export function refuseCrossSite({ method, headers, url }: Request, trustedOrigins: string[]): void {
  const origin = headers.get("origin");
  if (method === "GET" || (origin !== null && trustedOrigins.includes(origin))) return;

  // `Sec-Fetch-Site` comes first, since a proxy may have changed `Host`. Browsers send it only over HTTPS and to loopback.
  const site = headers.get("sec-fetch-site");
  const host = headers.get("host") ?? new URL(url).host;
  const isOwn = site === null ? origin === null || URL.parse(origin)?.host === host : site === "same-origin";
  if (isOwn) return;
  throw new CallerError("FORBIDDEN", "Requests from other origins are refused.", {
    hint: "The application can list this origin in `trustedOrigins`.",
  });
}
