import { ReinsError } from "@reins/core";
import type { ProxyServer } from "./proxy.ts";

const unknownAuthority =
  /^(UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT\w*)|\w*SELF_SIGNED_CERT\w*|CERT_UNTRUSTED)$/;

/**
 * A socket's error, as a `ReinsError` with a hint if a proxy or a certificate may be the cause. The message has no
 * full stop, so that the caller can put it in a sentence.
 */
export function explainFailure(thrown: Error, proxy: ProxyServer | undefined): Error {
  // A name with several addresses fails with one error for each, and no message of its own.
  const error: NodeJS.ErrnoException & { statusCode?: number } =
    thrown instanceof AggregateError ? thrown.errors[0] : thrown;
  if (ReinsError.is(error)) return error;
  if (unknownAuthority.test(error.code ?? "")) {
    // After a semicolon, Node suggests a flag of its own.
    const reason = error.message.replace(/;.*/s, "");
    return new ReinsError("CONNECTION_FAILED", proxy ? `${reason}, through ${proxy.description}` : reason, {
      hint: "If a proxy inspects TLS, or the server has a private authority, set NODE_EXTRA_CA_CERTS to a PEM file with that authority's certificate.",
    });
  }
  if (!proxy) return error;
  if (error.statusCode) return proxyRefusal(proxy, error.statusCode);
  return new ReinsError("CONNECTION_FAILED", `${error.message}, through ${proxy.description}`, {
    hint: proxyHint(proxy),
    retry: {},
  });
}

/** For a proxy that answers with an error in place of the server. */
export function proxyRefusal(proxy: ProxyServer, status: number, afterMs?: number): ReinsError {
  const isTransient = status >= 500 || status === 408 || status === 429;
  const credentialsHint = `Check the user and password in ${proxy.variable}, as in http://user:password@${proxy.url.host}. Only Basic authentication is supported.`;
  return new ReinsError("CONNECTION_FAILED", `${proxy.description} answered ${status}`, {
    hint: status === 407 ? credentialsHint : proxyHint(proxy),
    retry: isTransient ? { afterMs } : undefined,
  });
}

function proxyHint({ variable, directVariable }: ProxyServer): string {
  return `Check ${variable}, and that the proxy allows this host. To reach the host directly, list it in ${directVariable}.`;
}
