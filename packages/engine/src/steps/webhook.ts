import { type Json, ReinsError, type WebhookStep } from "@reins/core";
import { noteLiteralMarks, refuseRedacted } from "../call/redaction.ts";
import { notePlanned } from "../context/approval.ts";
import type { Frame } from "../context/frame.ts";
import { Halt } from "../context/halt.ts";
import { hold } from "../context/labels.ts";
import { noticeOnce } from "../context/notices.ts";
import { backoff, sleep } from "../context/timing.ts";
import { digestOf } from "../journal/digest.ts";
import { keys } from "../journal/keys.ts";
import { parseWebhookUrl } from "../language/check-webhook.ts";
import { keptAsText } from "../language/exact-json.ts";
import { fill, fillValue } from "../language/template.ts";
import type { Variables } from "../language/variables.ts";
import { labelsOfInput } from "./labels.ts";
import { authorizeFlow, labelsOfAnswer } from "./webhook-labels.ts";
import { largestBody, send, type WebhookRequest } from "./webhook-request.ts";

/** Headers hold printable ASCII only, and a line break in one would start another. */
function forHeader(value: string): string {
  return value.toWellFormed().replace(/[^\x20-\x7e]+/g, encodeURIComponent);
}

/** A template at the very start is the address itself. Any other is one component of it. */
function forUrl(template: string, value: string, start: number): string {
  if ((value === "." || value === "..") && !template.slice(0, start).includes("?")) {
    throw new ReinsError("INVALID_URL", `"${value}" cannot be part of a webhook's path.`);
  }
  return start === 0 ? value : encodeURIComponent(value.toWellFormed());
}

function requestOf({ run, scope }: Frame, step: WebhookStep, variables: Variables): WebhookRequest {
  const headers = Object.entries(step.headers ?? {}).map(([name, value]) => [name, forHeader(fill(value, variables))]);
  const defaultKey = `${run.definition.idempotencyPrefix ?? run.id}:${scope.path}`;
  const key = step.idempotencyKey === undefined ? defaultKey : fill(step.idempotencyKey, variables);
  const body = step.body === undefined ? undefined : JSON.stringify(fillValue(step.body, variables));
  if (body !== undefined && Buffer.byteLength(body) > largestBody) {
    throw new ReinsError("LIMIT_EXCEEDED", `The body of the webhook "${step.id}" is larger than 1 MiB.`);
  }
  const url = parseWebhookUrl(fill(step.url, variables, (value, start) => forUrl(step.url, value, start)));
  return {
    method: step.method ?? "POST",
    url,
    body,
    headers: Object.fromEntries(headers),
    idempotencyKey: forHeader(key),
    timeoutMs: step.timeoutMs ?? 30_000,
  };
}

/** The request as a replay compares it. The query and headers often hold a token, so only their digests are shown. */
function comparable({ method, url, headers, body, idempotencyKey }: WebhookRequest): object {
  const hidden = Object.entries(headers).map(([name, value]) => [name, `digest ${digestOf(value)}`]);
  return {
    method,
    url: `${url.origin}${url.pathname}`,
    query: `digest ${digestOf(url.search)}`,
    headers: Object.fromEntries(hidden),
    body: JSON.parse(body ?? "null"),
    idempotencyKey,
  };
}

export async function runWebhook(frame: Frame, step: WebhookStep, variables: Variables): Promise<Json> {
  const { run, signal } = frame;
  const scope = frame.scope.child(keys.send);
  run.oracle?.input(scope, comparable(requestOf(frame, step, variables)));
  // These are what the request holds. A later try must not count the answer to an earlier one among them.
  const sent = frame.labels && labelsOfInput(frame, step, variables);
  if (sent) hold(frame, await labelsOfAnswer(frame));
  return scope.value(async () => {
    run.budget.check();
    const templates = [step.url, step.headers ?? {}, step.body ?? null, step.idempotencyKey ?? null];
    refuseRedacted(frame, fillValue(templates, variables), `The webhook "${step.id}" was not sent: it would hold`);
    const request = requestOf(frame, step, variables);
    const { method, idempotencyKey } = request;
    // A query often holds a token, so it is kept out of events and errors.
    const url = `${request.url.origin}${request.url.pathname}`;
    if (!run.services.webhooks.allows(request.url)) {
      throw new ReinsError("WEBHOOK_NOT_ALLOWED", `The host does not allow webhooks to ${url}.`, {
        hint: "Add it to webhooks.allow in the host configuration.",
      });
    }
    if (sent) await authorizeFlow(frame, request, sent);
    if (run.definition.dryRun && method !== "GET") {
      notePlanned(frame, "changes", { webhook: `${method} ${url}`, body: JSON.parse(request.body ?? "null") });
      throw new Halt({ type: "dry-run-ended", message: `The webhook "${step.id}" has no dry run.` });
    }
    for (let attempt = 1; ; attempt++) {
      scope.begin({ type: "webhook.started", method, url, idempotencyKey }, "idempotent");
      await scope.flush();
      try {
        const { value, kept } = await send(request, run.services, signal);
        if (kept) noticeOnce(frame, "warning", `The answer to "${step.id}" has ${keptAsText}`);
        noteLiteralMarks(run, value);
        return value;
      } catch (error) {
        if (!ReinsError.is(error) || !error.retry || attempt > (step.retries ?? 0)) throw error;
        await sleep(Math.min(error.retry.afterMs ?? backoff(250, attempt), 30_000), signal);
      }
    }
  });
}
