// Sends the outbox's entries: at once for this process's own runs, and for any run when it sweeps.
import { setTimeout as delay } from "node:timers/promises";
import { type Clock, messageOf, type NotifyConfig, ReinsError, type RunEvent, type Store } from "@reins/core";
import {
  createLimiter,
  isKnownDead,
  type Limiter,
  newClaim,
  type Outbox,
  type Secrets,
  storedEvents,
} from "@reins/engine";
import { backoffMs } from "../daemon/backoff.ts";
import { requireValues } from "../setup/values.ts";
import { notificationOf } from "./message.ts";
import { addEntry, changeEntry, type Entry, listEntries } from "./outbox.ts";
import { send, sendTimeoutMs, urlOf } from "./send.ts";

const requestsAtOnce = 8;
/** About three days of tries. */
const maxFailures = 440;
const longestRetryAfterMs = 60 * 60_000;
const closeWithinMs = 3000;

export interface Notifier extends Outbox {
  /** Starts to send whatever is due, and does not wait for it. With a `tenant`, only that tenant's. */
  sweep(tenant?: string): Promise<void>;
  /** The runs of which something is still to be sent. */
  unsentRunIds(): Promise<string[]>;
  /** Gives the requests in flight a few seconds. What is not sent by then stays in the store. */
  close(): Promise<void>;
}

interface Receiver {
  name: string;
  target: NotifyConfig;
  limiter: Limiter;
  /** The runs whose entries are being sent. True for one that may have got another meanwhile. */
  flushing: Map<string, boolean>;
  /** So that a receiver that is down is reported once. */
  lastWarning?: string;
}

export function createNotifier(targets: NotifyConfig[], anyStore: Store, clock: Clock, secrets: Secrets): Notifier {
  const store = requireValues(anyStore, "notify");
  const receivers = targets.map(
    (target, index): Receiver => ({
      name: `notify[${index}]`,
      target,
      limiter: createLimiter(requestsAtOnce),
      flushing: new Map(),
    }),
  );
  const closed = new AbortController();
  const unfinished = new Set<Promise<void>>();
  const wants = ({ target }: Receiver, type: string): boolean => target.on.some((wanted) => wanted === type);

  function warn(receiver: Receiver, text: string): void {
    if (receiver.lastWarning !== text) console.warn(secrets.redact(`warning: ${receiver.name}: ${text}`));
    receiver.lastWarning = text;
  }

  function isDue({ notBefore, holder }: Entry): boolean {
    return notBefore <= clock.now() || (holder !== undefined && isKnownDead(holder));
  }

  async function eventAt(runId: string, position: number): Promise<RunEvent | undefined> {
    for await (const event of storedEvents(store, runId, { position, until: position + 1 })) return event;
    return undefined;
  }

  async function deliver(receiver: Receiver, entry: Entry): Promise<void> {
    const run = await store.get(entry.runId);
    const isSameRun = run?.createdAt === entry.createdAt && run.tenant === entry.tenant;
    // The commit is still to come. If its process has died, the next attempt fills that place.
    if (isSameRun && run.length <= entry.position) return;
    const event = isSameRun ? await eventAt(run.id, entry.position) : undefined;
    if (!run || event?.type !== entry.type) {
      await store.removeValue(entry.key, entry.version);
      return;
    }

    const url = urlOf(receiver.target);
    const { holder, ttlMs } = newClaim(2 * sendTimeoutMs);
    const held = await changeEntry(store, entry, { holder, notBefore: clock.now() + ttlMs });
    if (!held) return;
    try {
      // Redacted again, and before any text is cut or escaped: the process that recorded it may have known fewer secrets.
      const body = notificationOf(receiver.target, JSON.parse(secrets.stringify(event)), secrets.redact(run.name));
      await send(url, `${run.id}:${run.createdAt}:${event.seq}`, JSON.stringify(body), closed.signal);
    } catch (error) {
      return postpone(receiver, held, error);
    }
    receiver.lastWarning = undefined;
    await store.removeValue(held.key, held.version);
  }

  async function postpone(receiver: Receiver, entry: Entry, error: unknown): Promise<void> {
    const failures = entry.failures + 1;
    if (failures >= maxFailures) {
      warn(receiver, `Gave up on ${entry.type} of run ${entry.runId}. ${messageOf(error)}`);
      await store.removeValue(entry.key, entry.version);
      return;
    }
    const askedMs = Math.min((ReinsError.is(error) && error.retry?.afterMs) || 0, longestRetryAfterMs);
    const waitMs = Math.max(backoffMs(failures), askedMs);
    await changeEntry(store, entry, { failures, holder: undefined, notBefore: clock.now() + waitMs });
    warn(receiver, `A notification is kept for another try. ${messageOf(error)}`);
    // A little late, since a timer may fire before the clock shows its time.
    setTimeout(flush, waitMs + 20, receiver, entry.runId).unref();
  }

  /** Sends a run's entries in their order. */
  function flush(receiver: Receiver, runId: string): void {
    const { flushing, limiter, target } = receiver;
    if (closed.signal.aborted) return;
    const isUnderWay = flushing.has(runId);
    flushing.set(runId, true);
    if (isUnderWay) return;

    const work = limiter(async () => {
      try {
        while (flushing.get(runId) && !closed.signal.aborted) {
          flushing.set(runId, false);
          for (const entry of await listEntries(store, target, runId)) {
            if (isDue(entry) && !closed.signal.aborted) await deliver(receiver, entry);
          }
        }
      } catch (error) {
        warn(receiver, `A notification is kept for another try. ${messageOf(error)}`);
      } finally {
        flushing.delete(runId);
      }
    }).finally(() => unfinished.delete(work));
    unfinished.add(work);
  }

  return {
    async beforeCommit(runId, records) {
      const wanted = records.filter(({ body }) => receivers.some((receiver) => wants(receiver, body.type)));
      const run = wanted.length > 0 ? await store.get(runId) : undefined;
      if (!run) return;
      for (const { position, body } of wanted) {
        const unsent = { runId, createdAt: run.createdAt, position, type: body.type, failures: 0, notBefore: 0 };
        for (const receiver of receivers) {
          if (wants(receiver, body.type)) await addEntry(store, receiver.target, unsent, run.tenant);
        }
      }
    },

    committed(runId, records) {
      for (const receiver of receivers) {
        // A new attempt also sends what earlier ones left.
        if (records.some(({ body }) => body.type === "run.resumed" || wants(receiver, body.type)))
          flush(receiver, runId);
      }
    },

    async sweep(tenant) {
      for (const receiver of receivers) {
        for (const entry of await listEntries(store, receiver.target)) {
          const isVisible = tenant === undefined || entry.tenant === tenant;
          if (isVisible && isDue(entry)) flush(receiver, entry.runId);
        }
      }
    },

    async unsentRunIds() {
      const entries = await Promise.all(targets.map((target) => listEntries(store, target)));
      return entries.flat().map(({ runId }) => runId);
    },

    async close() {
      await Promise.race([Promise.all(unfinished), delay(closeWithinMs, undefined, { ref: false })]);
      closed.abort(new Error("the host was closed"));
      await Promise.all(unfinished);
    },
  };
}
