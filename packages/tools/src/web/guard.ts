// Keeps `web_fetch` from reaching private addresses (server-side request forgery).
import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { isPublicAddress } from "@reins/authority";
import { ReinsError } from "@reins/core";

const trustHint = "If the proxy itself refuses private addresses, the host can set web.trustProxy.";

/** A URL that holds an IP address needs no DNS lookup, so `publicLookup` never sees it. */
export function refusePrivateLiteral(url: URL, mayReach = isPublicAddress): void {
  if (isIP(hostOf(url)) && !mayReach(hostOf(url))) throw privateAddress(url);
}

/** A DNS lookup that refuses private addresses. The socket uses its answer, so DNS rebinding cannot get past it. */
export function publicLookup(url: URL, mayReach = isPublicAddress): LookupFunction {
  return (hostname, options, done) => {
    lookup(hostname, { ...options, all: true }, (error, addresses) => {
      if (error) return done(error, []);
      const [first] = addresses;
      if (!first || !addresses.every(({ address }) => mayReach(address))) return done(privateAddress(url), []);
      return options.all ? done(null, addresses) : done(null, first.address, first.family);
    });
  };
}

/**
 * A proxy looks the name up again, and may be given another answer. Over HTTPS that is harmless, since a private
 * server has no certificate for the name. Over plain HTTP nothing would notice.
 */
export async function checkProxiedName(url: URL, proxy: string, mayReach = isPublicAddress): Promise<void> {
  if (isIP(hostOf(url))) return;
  if (url.protocol !== "https:") {
    throw new ReinsError("FETCH_FAILED", `Over plain HTTP, ${proxy} could reach a private address for ${url.host}.`, {
      hint: `Use https. ${trustHint}`,
    });
  }
  const error = await new Promise<Error | null>((resolve) => publicLookup(url, mayReach)(url.hostname, {}, resolve));
  if (ReinsError.is(error)) throw error;
  if (!error) return;
  throw new ReinsError("FETCH_FAILED", `${url.host} has no address here, so it was not asked of ${proxy}.`, {
    hint: `Check the address. ${trustHint}`,
  });
}

function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

function privateAddress(url: URL): ReinsError {
  return new ReinsError("PRIVATE_ADDRESS", `${url.host} is, or resolves to, a private address.`, {
    hint: "The host can allow it under web.allowPrivate.",
  });
}
