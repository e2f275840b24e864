// Puts secrets' values in a request's headers, in place of their placeholders.
import type { IncomingHttpHeaders } from "node:http";
import { type Destination, matchesHost } from "@reins/authority";

export interface Secret {
  /** The environment variable in which a command finds the placeholder. */
  name: string;
  placeholder: string;
  value: string;
  hosts: string[];
}

export function secretsFor(secrets: Secret[], destination: Destination): Secret[] {
  return secrets.filter(({ hosts }) => hosts.some((pattern) => matchesHost(pattern, destination)));
}

/** Changes `headers` in place. */
export function fillHeaders(headers: IncomingHttpHeaders, secrets: Secret[]): void {
  for (const [name, value] of Object.entries(headers)) {
    // The name in `Host` was judged, and must stay as it is.
    if (name === "host" || typeof value !== "string") continue;
    headers[name] = fillBasic(value, secrets) ?? fill(value, secrets);
  }
}

/** Node gives and takes a header as one character for each byte. */
function fill(bytes: string, secrets: Secret[]): string {
  let filled = bytes;
  for (const { placeholder, value } of secrets) {
    filled = filled.replaceAll(placeholder, () => Buffer.from(value).toString("latin1"));
  }
  return filled;
}

/** Basic authentication encodes the placeholder, as the user's name or as the password. */
function fillBasic(header: string, secrets: Secret[]): string | undefined {
  const encoded = /^Basic +([A-Za-z0-9+/]+=*)$/i.exec(header)?.[1];
  if (encoded === undefined) return undefined;
  const credentials = Buffer.from(encoded, "base64").toString("latin1");
  const filled = fill(credentials, secrets);
  return filled === credentials ? header : `Basic ${Buffer.from(filled, "latin1").toString("base64")}`;
}
