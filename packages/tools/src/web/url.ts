import { ReinsError, type ToolContext } from "@reins/core";

export const webTimeoutMs = 30_000;

export function parseWebUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url && ["http:", "https:"].includes(url.protocol) && !url.username && !url.password) return url;
  const subject = base ? `The redirect from ${base.origin}` : "The URL";
  throw new ReinsError("INVALID_ARGUMENTS", `${subject} is not a plain http or https address.`, {
    hint: "Use a whole address with no user name or password, such as https://example.com/page.",
  });
}

export function requireNetwork({ constraints }: ToolContext): void {
  if (constraints.sandbox?.network !== false) return;
  throw new ReinsError("DENIED", "A rule allows this call only without the network.", { hint: "Go on without it." });
}
