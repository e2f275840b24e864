// The configuration's `secrets`: variables that commands use and never hold.
import { type HostConfig, ReinsError } from "@reins/core";
import type { ProxyOptions } from "@reins/egress";
import { readVariable } from "../setup/environment.ts";

/** Always the same, so that it still works in a file that an earlier command or an earlier attempt wrote. */
function placeholderOf(name: string): string {
  return `reins-placeholder-${name}-value`;
}

export function placeholders({ secrets = {} }: HostConfig): Map<string, string> {
  return new Map(Object.keys(secrets).map((name) => [name, placeholderOf(name)]));
}

/** Throws if a variable is unset, or could not be sent in a header. */
export function readSecrets({ secrets = {} }: HostConfig): ProxyOptions["secrets"] {
  return Object.entries(secrets).map(([name, { hosts }]) => {
    const value = readVariable(name, "The setting `secrets`");
    if (!/\p{Cc}/u.test(value)) return { name, placeholder: placeholderOf(name), value, hosts };
    throw new ReinsError("INVALID_INPUT", `The secret ${name} has a line break or a control character in it.`, {
      hint: "A secret is sent in an HTTP header, so it must be one line, such as a token.",
    });
  });
}

/**
 * The forms in which a server may send a value back: as it is, in a URL, and within Basic credentials. There its Base64
 * depends on the length of the user's name, and a character at either end also on what stands beside it.
 */
export function echoesOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const encoded = [0, 1, 2].map((before) => {
    const text = Buffer.concat([Buffer.alloc(before), bytes]).toString("base64");
    return text.slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3));
  });
  return [value, encodeURIComponent(value), ...encoded];
}
