// Receives a webhook trigger's deliveries. Whoever sent one may be a stranger, so an error tells nothing of the host.
import {
  isJsonObject,
  type Json,
  nestsDeeperThan,
  ReinsError,
  type TriggerConfig,
  type VariableType,
} from "@reins/core";
import { fitsType, parseTyped } from "@reins/engine";
import type { TriggerFiring, WebhookDelivery, WebhookReceipt } from "../api/triggers.ts";
import { prepareExamined } from "../definitions/prepare.ts";
import type { Parts } from "../setup/parts.ts";
import { requireValues } from "../setup/values.ts";
import { deliveredRunId } from "./run-ids.ts";
import { signingKeyOf, verify } from "./signatures.ts";
import { describeFailure, examineTrigger, queueRun, runOptionsOf } from "./start.ts";
import { openState, type Trigger, triggersOf, wasDelivered, writeState } from "./state.ts";

type WebhookTrigger = Trigger & { webhook: NonNullable<TriggerConfig["webhook"]> };

const maxBodyBytes = 1024 * 1024;
const maxDepth = 64;
const defaultPerMinute = 120;
const minuteMs = 60_000;

/** For each host and trigger, the runs of the last minute and when each was admitted, oldest first. */
const admitted = new WeakMap<Parts, Map<string, Map<string, number>>>();

export async function receiveWebhook(
  parts: Parts,
  tenant: string | undefined,
  name: string,
  delivery: WebhookDelivery,
): Promise<WebhookReceipt> {
  const trigger = findTrigger(parts, tenant, name);
  const { scheme } = trigger.webhook;
  if (delivery.body.length > maxBodyBytes) {
    throw new ReinsError("BODY_TOO_LARGE", `The request's body is over ${maxBodyBytes} bytes.`);
  }
  const key = await hidingFailure(parts, trigger, async () => signingKeyOf(name, trigger.webhook));
  const identity = verify(scheme, key, delivery, parts.services.clock.now());

  const text = textOf(scheme, delivery.body);
  if (scheme === "github" && isPing(delivery.headers, text)) return { ignored: "ping" };

  const store = requireValues(parts.services.store, "triggers");
  const { salt } = (await hidingFailure(parts, trigger, () => openState(store, trigger))).state;
  const id = deliveredRunId(name, salt, identity);
  if (await hidingFailure(parts, trigger, () => wasDelivered(store, id))) return { id };
  admit(parts, trigger, id);

  const examined = await hidingFailure(parts, trigger, () => examineTrigger(parts, trigger));
  const options = { ...runOptionsOf(trigger), runId: id };
  const type = examined.manifest?.variables?.find(({ key }) => key === "event")?.type;
  if (type) {
    options.variables = { ...options.variables, event: eventOf(parts, text, type) };
    options.labels = { event: ["untrusted"] };
  }

  await hidingFailure(parts, trigger, async () => {
    const prepared = await prepareExamined(parts, examined, options).catch(async (error) => {
      await noteFiring(parts, trigger, { outcome: "failed", message: describeFailure(parts, error) });
      throw error;
    });
    // Asked again, since the first answer is old by now.
    const isNew = !(await wasDelivered(store, id)) && (await queueRun(parts, prepared));
    if (isNew) await noteFiring(parts, trigger, { outcome: "started", runId: id });
  });
  return { id };
}

function findTrigger({ settings }: Parts, tenant: string | undefined, name: string): WebhookTrigger {
  const trigger = triggersOf(settings.config).find((each) => each.name === name);
  const isVisible = tenant === undefined || trigger?.principal?.tenant === tenant;
  if (trigger?.webhook && isVisible) return { ...trigger, webhook: trigger.webhook };
  throw new ReinsError("TRIGGER_NOT_FOUND", "There is no webhook trigger of that name.");
}

/** The operator finds the reason in the error's `cause`. */
async function hidingFailure<Value>(parts: Parts, { name }: Trigger, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    throw new ReinsError("TRIGGER_FAILED", `The trigger "${name}" could not start its run.`, {
      hint: "Send the delivery again later.",
      cause: new Error(describeFailure(parts, error)),
    });
  }
}

function textOf(scheme: string, body: Uint8Array): string {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(body);
  } catch {
    throw new ReinsError("INVALID_INPUT", "The body is not UTF-8.");
  }
  // GitHub can send its JSON as a form's field. The body tells, since Content-Type is not signed.
  const isForm = scheme === "github" && text.startsWith("payload=");
  return isForm ? (new URLSearchParams(text).get("payload") ?? "") : text;
}

/** GitHub sends one when a webhook is set up. Its header is not signed, so a ping without it is known by its body. */
function isPing(headers: Headers, text: string): boolean {
  if (headers.get("x-github-event") === "ping") return true;
  const payload = parseTyped(text, "json");
  return isJsonObject(payload) && "zen" in payload && "hook_id" in payload;
}

function eventOf({ services }: Parts, text: string, type: VariableType): Json {
  const event = parseTyped(text, type);
  if (!fitsType(event, type)) throw new ReinsError("INVALID_INPUT", `The body is not JSON of the type ${type}.`);
  if (nestsDeeperThan(maxDepth, event)) {
    throw new ReinsError("INVALID_INPUT", `The body nests more than ${maxDepth} deep.`);
  }
  // Refusing it would tell the sender that it had guessed a secret.
  return JSON.parse(services.secrets.stringify(event));
}

/** Only a signed delivery that is new gets here, so neither strangers nor replays use up the allowance. */
function admit(parts: Parts, { name, webhook }: WebhookTrigger, runId: string): void {
  const { maxPerMinute = defaultPerMinute } = webhook;
  const now = parts.services.clock.now();
  const byTrigger = admitted.get(parts) ?? new Map<string, Map<string, number>>();
  const recent = byTrigger.get(name) ?? new Map<string, number>();
  admitted.set(parts, byTrigger.set(name, recent));

  for (const [id, time] of recent) {
    if (time > now - minuteMs) break;
    recent.delete(id);
  }
  if (recent.has(runId)) return;
  if (recent.size >= maxPerMinute) {
    const [oldest = now] = recent.values();
    throw new ReinsError("TOO_MANY_DELIVERIES", `This trigger starts up to ${maxPerMinute} runs a minute.`, {
      hint: "Send the delivery again later.",
      retry: { afterMs: oldest + minuteMs - now },
    });
  }
  recent.set(runId, now);
}

/** Tried once: a delivery that wins the race is as recent as this one. */
async function noteFiring(parts: Parts, trigger: Trigger, firing: Omit<TriggerFiring, "at">): Promise<void> {
  const store = requireValues(parts.services.store, "triggers");
  const { state, version } = await openState(store, trigger);
  const last = { at: new Date(parts.services.clock.now()).toISOString(), ...firing };
  await writeState(store, trigger, { ...state, last }, version);
}
