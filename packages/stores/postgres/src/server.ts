import { messageOf, ReinsError } from "@reins/core";
import type { ClientConfig } from "pg";

export interface Server {
  config: ClientConfig;
  /** Its address, without credentials or parameters. */
  label: string;
  /** An error's message, without the password. */
  describe(error: unknown): string;
}

export function serverAt(url: string): Server {
  // The driver allows a user with no host, for a socket named by a parameter.
  const parsed = URL.parse(url.replace("@/", "@localhost/"));
  // An @ further on means that an unescaped password has spilled into the parts that errors show.
  const hasStrayAt = parsed && `${parsed.pathname}${parsed.search}${parsed.hash}`.includes("@");
  if (!parsed || !/^postgres(ql)?:\/\//.test(url) || hasStrayAt) {
    throw new ReinsError("INVALID_INPUT", "The store's Postgres URL is not valid.", {
      hint: "Write postgres://user:password@host:5432/database, and percent-encode any @, /, ? or # within a part.",
    });
  }
  // Unlike decodeURIComponent, this does not throw on a stray %.
  const decoded = new URLSearchParams(`p=${parsed.password.replace(/[+&]/g, encodeURIComponent)}`).get("p");
  const secrets = [parsed.password, decoded, parsed.searchParams.get("password"), process.env.PGPASSWORD];
  return {
    config: {
      connectionString: url,
      fallback_application_name: "reins",
      keepAlive: true,
      connectionTimeoutMillis: 10_000,
      query_timeout: 30_000,
    },
    label: `${parsed.protocol}//${parsed.host}${parsed.pathname}`,
    describe(error) {
      const text = messageOf(error instanceof AggregateError ? error.errors[0] : error);
      return secrets.reduce<string>((safe, secret) => (secret ? safe.replaceAll(secret, "***") : safe), text);
    },
  };
}
