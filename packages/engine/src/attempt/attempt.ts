import type { Json, Lease, RunEvent } from "@reins/core";
import { noteSecretsIn } from "../call/redaction.ts";
import { createAlarm } from "../context/alarm.ts";
import { Halt, isSuspension, suspend } from "../context/halt.ts";
import { createInbox } from "../context/inbox.ts";
import type { Services } from "../context/services.ts";
import { sharedController } from "../context/timing.ts";
import { hydrate } from "../journal/codec.ts";
import type { History } from "../journal/history.ts";
import { Journal } from "../journal/journal.ts";
import { releaseLease } from "../journal/lease.ts";
import { toEvent } from "../journal/record.ts";
import { Scope } from "../journal/scope.ts";
import { completedEnding, type Ending, eitherOf, reasonFor, stateAfter, stoppedEnding } from "./ending.ts";
import { createFeed, type Feed } from "./feed.ts";
import { refreshQuietly } from "./inbox-poll.ts";
import { noteBeginning, noteSettings } from "./opening.ts";
import type { AttemptParts, ResumeOptions } from "./parts.ts";
import { startUpkeep } from "./upkeep.ts";
import { doWork, rootFrame } from "./work.ts";

export type { ResumeOptions };

export interface Attempt {
  id: string;
  events(): AsyncIterable<RunEvent>;
  /** Rejects only if the ending could not be recorded. */
  ending: Promise<Ending>;
  interrupt(): void;
  /** Looks at the inbox now, rather than at the next poll. */
  nudge(): void;
  /** Present while the work is done in this process. */
  tap?: Feed["tap"];
}

/** Runs a run from its beginning over what the journal already holds. Starting and resuming are both this. */
export function runAttempt(
  host: Services,
  lease: Lease,
  { definition, root, ledger }: History,
  options: ResumeOptions,
): Attempt {
  const ended = Promise.withResolvers<void>();
  const services = { ...host, secrets: host.secretsFor(definition.principal, ended.promise) };
  const { store, clock } = services;
  const id = lease.runId;
  const stop = sharedController();
  const feed = createFeed(store, id, ledger.length);
  const inbox = createInbox(store, id, () => clock.now());
  const alarm = createAlarm(clock, inbox, ledger);
  const publish = (event: RunEvent | undefined): void => {
    if (!event) return;
    services.observe?.(event);
    feed.publish(event);
  };
  const storeFailed = (error: unknown): void => stop.abort(new Halt({ type: "store-failed", error }));
  const initialLength = ledger.length;
  // Nothing leaves a dry run or a replay.
  const outbox = definition.dryRun || options.oracle ? undefined : services.outbox;
  const journal: Journal = new Journal(ledger, services.secrets, {
    now: () => clock.now(),
    async write(commit, entries) {
      if (outbox) await outbox.beforeCommit(id, entries);
      return store.append(lease, commit);
    },
    committed(entries) {
      outbox?.committed(id, entries);
      if (feed.hasReaders || services.observe) for (const entry of entries) publish(toEvent(id, entry));
      const last = entries.at(-1);
      if (last) feed.reached(last.position + 1);
    },
    redacting: (body) => noteSecretsIn({ root: scope, services, definition }, body),
    commitFailed: storeFailed,
  });
  const { oracle } = options;
  const scope: Scope = new Scope({ journal, oracle, hydrate: (entry) => hydrate(store, id, entry) }, root);

  const quotas = services.quotas?.({ lease, definition, ledger, flush: () => scope.flush() });

  const parts: AttemptParts = {
    id,
    definition,
    services,
    options,
    oracle,
    journal,
    initialLength,
    inbox,
    alarm,
    root: scope,
    caller: { principal: definition.principal, ended: ended.promise },
    quotas,
    delta({ key, ids }, text) {
      if (!feed.hasReaders && !services.observe) return;
      const body = { type: "text.delta", text: services.secrets.redact(text), ...ids } as const;
      publish(toEvent(id, { key, time: clock.now(), body }));
    },
  };

  inbox.onChange(() => {
    const cancellation = inbox.cancellation();
    if (cancellation) stop.abort(new Halt({ type: "cancelled", ...cancellation }));
    else if (options.interruptKey && inbox.has(options.interruptKey)) interrupt();
  });
  const upkeep = startUpkeep(store, lease, inbox, storeFailed);

  // Every ending clears the model requests in flight, so any that are left belong to a process that died.
  const lostRequests = [...ledger.requests];
  function reportLostRequests(): void {
    for (const [key, started] of lostRequests.splice(0)) {
      journal.append({ key }, { ...started, type: "model.unreported" });
    }
  }

  let isAtWork = false;

  function onQueued(): () => Promise<void> {
    const speedUp = upkeep.slowDown();
    // A crash in the queue must not lose what it was resumed with. It begins again in its turn, so the wait is not work.
    if (options.move || Object.keys(options.budget ?? {}).length > 0) begin();
    journal.commitState({ status: "running", queuedUnder: lease.fence });
    return async () => {
      speedUp();
      journal.setState({ status: "running" });
      await inbox.refresh();
      stop.signal.throwIfAborted();
    };
  }

  async function workInTurn(): Promise<Json> {
    try {
      await inbox.refresh();
      stop.signal.throwIfAborted();
      // An open run is idle between its client's calls, and may last for months.
      if (!services.admit || definition.open || options.work) return await work();
      return await services.admit({ signal: stop.signal, hasBegun: ledger.attempts > 0, onQueued }, work);
    } catch (error) {
      // With no beginning, the time since the last record would count as work, and what it was resumed with be lost.
      const mayBeResumed = isSuspension(error) || !(error instanceof Halt);
      if (!isAtWork && mayBeResumed) begin();
      throw error;
    }
  }

  function begin(): void {
    const number = ledger.attempts + 1;
    noteBeginning(parts, number);
    reportLostRequests();
    noteSettings(parts, number);
  }

  async function work(): Promise<Json> {
    isAtWork = true;
    begin();
    // An attempt that only records an ending, or that has no client, needs no place.
    const willWork = Boolean(definition.open) === Boolean(options.work);
    if (quotas && willWork) await quotas.enter();
    return doWork(await rootFrame(parts, stop.signal), options.work);
  }

  async function finish(): Promise<Ending> {
    try {
      // Lost requests are reported here too, since a run that is cancelled after a crash ends before it has resumed.
      const body = await workInTurn()
        .finally(reportLostRequests)
        .then(
          (output) => completedEnding(definition, ledger, output),
          (thrown) => stoppedEnding(definition, ledger, reasonFor(thrown, stop.signal)),
        );
      const turn = quotas && (await quotas.leave(body.type === "run.suspended"));
      const entry = journal.append({ key: "" }, body);
      journal.setState(stateAfter(entry.body, eitherOf(alarm.wake(), turn)));
      await journal.close();
      return toEvent(id, entry) as Ending;
    } catch (error) {
      await releaseLease(store, lease);
      throw error;
    } finally {
      upkeep.stop();
      feed.end();
      ended.resolve();
    }
  }

  const ending = finish();
  // Nobody has to wait for a run. One that could not record its end is abandoned, and `recover` finds it.
  ending.catch(() => {});
  const interrupt = (): void => stop.abort(suspend("interrupted", "The run was interrupted."));
  return { id, events: feed.read, tap: feed.tap, ending, interrupt, nudge: () => void refreshQuietly(inbox) };
}
