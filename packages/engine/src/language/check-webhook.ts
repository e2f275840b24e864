import { ReinsError, type WebhookStep } from "@reins/core";
import { type Reporter, reportThrown } from "./reporter.ts";
import { placeholdersIn } from "./template.ts";

const headerName = /^[\w!#$%&'*+.^`|~-]+$/;

export function checkWebhook(step: WebhookStep, report: Reporter, inLoop: boolean): void {
  if (step.method === "GET" && step.body !== undefined) report.error(["body"], "A GET request cannot have a body.");
  if (placeholdersIn(step.url).length === 0) reportThrown(["url"], () => parseWebhookUrl(step.url), report);

  for (const name of Object.keys(step.headers ?? {})) {
    if (!headerName.test(name)) report.error(["headers", name], "This is not a valid header name.");
    if (name.toLowerCase() === "idempotency-key") {
      report.warn(["headers", name], "This has no effect: the step's own key replaces it.", "Use `idempotencyKey`.");
    }
  }

  if (inLoop && step.idempotencyKey && placeholdersIn(step.idempotencyKey).length === 0) {
    const hint = "Leave it out for a key of each pass's own, or put a template in it.";
    report.warn(["idempotencyKey"], "Every pass of the loop sends this same key.", hint);
  }
}

export function parseWebhookUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new ReinsError("INVALID_URL", "A webhook's URL must be a whole http:// or https:// address.");
  }
  if (url.username || url.password) throw new ReinsError("INVALID_URL", "A webhook's URL cannot hold credentials.");
  return url;
}
