import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { ReinsError } from "@reins/core";

const minTokenLength = 16;

/** The given token if it is fit for use, or a random one if none is given. */
export function chooseToken(given?: string): string {
  if (given === undefined) return randomBytes(24).toString("base64url");
  if (given.length >= minTokenLength && /^[\w.~+/=-]+$/.test(given)) return given;
  throw new ReinsError("INVALID_INPUT", `A token needs at least ${minTokenLength} letters, digits or any of _.~+/=-.`, {
    hint: "Leave it unset to get a random one.",
  });
}

/** Throws unless the request's bearer token is one of `tokens`. */
export function requireToken(request: Request, ...tokens: string[]): void {
  const offered = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
  if (tokens.some((token) => timingSafeEqual(sha256(offered), sha256(token)))) return;
  throw new ReinsError("UNAUTHORIZED", "The token is missing or wrong.", {
    hint: "Send the header `Authorization: Bearer TOKEN`, with the token that the server printed.",
  });
}

/** Tokens are compared by their digests, because `timingSafeEqual` needs equal lengths. */
function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
