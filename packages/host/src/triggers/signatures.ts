// The two ways in which a delivery may be signed: GitHub's, and that of the Standard Webhooks specification.
import { createHmac, timingSafeEqual } from "node:crypto";
import { ReinsError, type TriggerConfig } from "@reins/core";
import type { WebhookDelivery } from "../api/triggers.ts";
import { readVariable } from "../setup/environment.ts";

type Webhook = NonNullable<TriggerConfig["webhook"]>;

/** As in the specification's own libraries. */
const toleranceMs = 5 * 60_000;
const base64 = /^[A-Za-z0-9+/]{2,}={0,2}$/;

export function signingKeyOf(trigger: string, { scheme, secretEnv }: Webhook): Buffer {
  const secret = readVariable(secretEnv, `The trigger "${trigger}"`);
  if (scheme === "github") return Buffer.from(secret);

  const encoded = secret.replace(/^whsec_/, "");
  if (base64.test(encoded)) return Buffer.from(encoded, "base64");
  throw new ReinsError("INVALID_INPUT", `${secretEnv} does not hold a Standard Webhooks secret.`, {
    hint: "One is whsec_ followed by base64. Make one with: echo whsec_$(openssl rand -base64 32)",
  });
}

/** Gives what tells this delivery from others, which is always something that was signed. */
export function verify(
  scheme: Webhook["scheme"],
  key: Buffer,
  delivery: WebhookDelivery,
  now: number,
): string | Uint8Array {
  return scheme === "github" ? verifyGitHub(key, delivery) : verifyStandard(key, delivery, now);
}

function verifyGitHub(key: Buffer, { headers, body }: WebhookDelivery): Uint8Array {
  const expected = `sha256=${createHmac("sha256", key).update(body).digest("hex")}`;
  if (!isSame(headers.get("x-hub-signature-256") ?? "", expected)) throw wrongSignature("X-Hub-Signature-256");
  // X-GitHub-Delivery is not signed, so whoever saw one delivery could send it again under any number of ids.
  return body;
}

function verifyStandard(key: Buffer, { headers, body }: WebhookDelivery, now: number): string {
  const id = headers.get("webhook-id");
  const timestamp = headers.get("webhook-timestamp") ?? "";
  const expected = `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64")}`;
  // While a sender changes its secret, it signs with both.
  const signatures = (headers.get("webhook-signature") ?? "").split(" ");
  if (!id || !signatures.some((signature) => isSame(signature, expected))) throw wrongSignature("webhook-signature");

  if (/^\d+$/.test(timestamp) && Math.abs(Number(timestamp) * 1000 - now) <= toleranceMs) return id;
  throw new ReinsError("BAD_SIGNATURE", "The header webhook-timestamp is not within five minutes of now.", {
    hint: "Sign each try anew, with the time in seconds since 1970.",
  });
}

/** In constant time. The length of a signature is no secret. */
function isSame(given: string, expected: string): boolean {
  const bytes = Buffer.from(given);
  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}

function wrongSignature(header: string): ReinsError {
  return new ReinsError("BAD_SIGNATURE", `The header ${header} is missing, or does not sign this delivery.`, {
    hint: "Give the sender the trigger's secret.",
  });
}
