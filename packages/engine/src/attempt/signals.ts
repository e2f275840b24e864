// Delivers a signal from outside any attempt, through the run's inbox.
import { type Json, jsonSchema, nestsDeeperThan, ReinsError, type StoredRun } from "@reins/core";
import { type SentSignal, signalKey, signalPrefix } from "../context/inbox.ts";
import type { RunServices } from "../context/services.ts";
import { readDefinition } from "../journal/history.ts";
import { parseSignalName } from "../language/time.ts";

const maxDataBytes = 256 * 1024;
const maxDataDepth = 100;
/** Every attempt reads the whole inbox, so these bound what senders can make it cost. */
const maxSignalsOfRun = 10_000;
const maxBytesOfRun = 16 * 1024 * 1024;
const maxLabelLength = 200;

export interface Signal extends Pick<SentSignal, "id" | "by"> {
  name: string;
  data: unknown;
}

/** `duplicate` says that a signal of this name already had the id, and that nothing was stored. */
export async function postSignal(
  { store, clock, secretsFor }: RunServices,
  run: StoredRun,
  { name, data: given, id, by }: Signal,
): Promise<{ number: number; duplicate: boolean }> {
  parseSignalName(name);
  checkLabel("id", id);
  checkLabel("by", by);
  const data = parseData(given);
  const secrets = secretsFor((await readDefinition(store, run.id)).principal);
  // The data becomes a variable, where a secret would be redacted.
  if (secrets.foundIn([name, data, id ?? "", by ?? ""])) {
    throw new ReinsError("INVALID_INPUT", "The signal holds one of the host's secrets, which a run cannot record.", {
      hint: "Nothing was stored. Send it without the secret.",
    });
  }

  // Whoever loses a number to another sender looks again, and so also sees if that one had the same id.
  for (;;) {
    const inbox = await store.inbox(run.id);
    let number = 0;
    for (let text = inbox.get(signalKey(name, 0)); text; text = inbox.get(signalKey(name, ++number))) {
      if (id !== undefined && (JSON.parse(text) as SentSignal).id === id) return { number, duplicate: true };
    }
    const { status } = run.state;
    if (status === "completed" || status === "cancelled") {
      throw new ReinsError("RUN_FINISHED", `Run ${run.id} is ${status}, so it takes no more signals.`);
    }
    const sent: SentSignal = { data, sentAt: new Date(clock.now()).toISOString(), id, by };
    const message = JSON.stringify(sent);
    refuseIfFull(run.id, [...signalsIn(inbox), message]);
    if (await store.post(run.id, signalKey(name, number), message)) return { number, duplicate: false };
  }
}

/** When the run was last sent a signal. */
export function lastSignalledAt(inbox: Map<string, string>): number | undefined {
  const latest = signalsIn(inbox).at(-1);
  return latest === undefined ? undefined : Date.parse((JSON.parse(latest) as SentSignal).sentAt);
}

function signalsIn(inbox: Map<string, string>): string[] {
  return [...inbox].flatMap(([key, message]) => (key.startsWith(signalPrefix) ? [message] : []));
}

function checkLabel(option: string, value: unknown): void {
  if (value === undefined || (typeof value === "string" && value !== "" && value.length <= maxLabelLength)) return;
  throw new ReinsError(
    "INVALID_INPUT",
    `A signal's \`${option}\` must be a text of 1 to ${maxLabelLength} characters.`,
  );
}

function parseData(given: unknown): Json {
  const data = nestsDeeperThan(maxDataDepth, given) ? undefined : jsonSchema.safeParse(given).data;
  if (data === undefined) {
    throw new ReinsError("INVALID_INPUT", `A signal's data must be JSON, nested no more than ${maxDataDepth} deep.`);
  }
  const bytes = Buffer.byteLength(JSON.stringify(data));
  if (bytes <= maxDataBytes) return data;
  throw new ReinsError("SIGNAL_LIMIT", `The signal's data is ${bytes} bytes, and the limit is ${maxDataBytes}.`, {
    hint: "Send an id or a path, and let a step fetch the rest.",
  });
}

function refuseIfFull(runId: string, messages: string[]): void {
  const bytes = messages.reduce((sum, message) => sum + Buffer.byteLength(message), 0);
  if (messages.length <= maxSignalsOfRun && bytes <= maxBytesOfRun) return;
  const message = `Run ${runId} has all the signals that a run can hold: ${maxSignalsOfRun}, or ${maxBytesOfRun} bytes.`;
  throw new ReinsError("SIGNAL_LIMIT", message, { hint: "Go on in a new run." });
}
