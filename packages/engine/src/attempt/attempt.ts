import { type Budget, hasCode, type Json, type Lease, type RunEvent } from "@reins/core";
import { noteSecretsIn } from "../call/redaction.ts";
import { createAlarm } from "../context/alarm.ts";
import { createBudgetGuard } from "../context/budget.ts";
import type { AttemptOptions, Earlier, Frame, RunContext } from "../context/frame.ts";
import { Halt, isSuspension, suspend } from "../context/halt.ts";
import { cancelKey, createInbox } from "../context/inbox.ts";
import { createLimiter } from "../context/limiter.ts";
import type { Services } from "../context/services.ts";
import { sharedController } from "../context/timing.ts";
import { hydrate } from "../journal/codec.ts";
import { digestOf } from "../journal/digest.ts";
import type { History } from "../journal/history.ts";
import { Journal } from "../journal/journal.ts";
import { keys } from "../journal/keys.ts";
import { releaseLease } from "../journal/lease.ts";
import { type MoveRequest, toEvent } from "../journal/record.ts";
import { type Oracle, Scope } from "../journal/scope.ts";
import { createPlanner } from "../language/graph.ts";
import { runManifest } from "../steps/manifest.ts";
import { earlierOf } from "../task/earlier.ts";
import { warnOfUnreadMessages } from "../task/steering.ts";
import { completedEnding, type Ending, eitherOf, reasonFor, stateAfter, stoppedEnding } from "./ending.ts";
import { createFeed, type Feed } from "./feed.ts";
import { fileLogOf } from "./file-log.ts";
import { rootLabels } from "./labels.ts";
import { waitingForClient } from "./session.ts";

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

export interface ResumeOptions extends AttemptOptions {
  budget?: Budget;
  /** `position` is the journal's length when it was asked for. A job that is taken twice records it once. */
  move?: { request: MoveRequest; position: number };
  /** A message under this key in the inbox interrupts the attempt. */
  interruptKey?: string;
  /** Makes the attempt a replay. */
  oracle?: Oracle;
  /** For a replay, whose own store is empty. */
  earlier?: Earlier;
  /** Does the run's work in place of its manifest's steps. */
  work?(frame: Frame): Promise<Json>;
}

const inboxPollMs = 500;

/** Runs a run from its beginning over what the journal already holds. Starting and resuming are both this. */
export function runAttempt(
  host: Services,
  lease: Lease,
  { definition, root, ledger }: History,
  options: ResumeOptions,
): Attempt {
  const ended = Promise.withResolvers<void>();
  const services = { ...host, secrets: host.secretsFor(definition.principal, ended.promise) };
  const { store, clock, limits } = services;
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

  inbox.onChange(() => {
    const cancellation = inbox.cancellation();
    if (cancellation) stop.abort(new Halt({ type: "cancelled", ...cancellation }));
    else if (options.interruptKey && inbox.has(options.interruptKey)) interrupt();
  });
  // If the store is briefly unreachable, the next poll or renewal tries again. Only a failed append or a lost lease
  // ends the attempt.
  const nudge = (): void => void inbox.refresh().catch(() => {});
  const renew = (): void => {
    store.renew(lease).catch((error) => {
      if (hasCode(error, "LEASE_LOST")) storeFailed(error);
    });
  };
  const unwatch = store.watch?.(id, nudge);
  const timers = [setInterval(renew, limits.leaseMs / 3), setInterval(nudge, unwatch ? 10 * inboxPollMs : inboxPollMs)];

  // Every ending clears the model requests in flight, so any that are left belong to a process that died.
  const lostRequests = [...ledger.requests];
  function reportLostRequests(): void {
    for (const [key, started] of lostRequests.splice(0)) {
      journal.append({ key }, { ...started, type: "model.unreported" });
    }
  }

  async function work(): Promise<Json> {
    await inbox.refresh();
    stop.signal.throwIfAborted();
    const attempt = ledger.attempts + 1;
    const { name, fork } = definition;
    const forkedFrom = fork && { runId: fork.runId, stepId: fork.stepId };
    scope.note(
      attempt === 1
        ? { type: "run.started", attempt, name, forkedFrom, continues: definition.continues?.runId }
        : { type: "run.resumed", attempt },
    );
    reportLostRequests();
    // A replay has to meet the same limits, and judge paths against the same folders.
    const settings = { limits, place: services.workspace.place ?? null, ...(services.labels && { labels: true }) };
    scope.child(keys.settings(digestOf(settings))).mark({ type: "value", value: settings });
    const budget = attempt === 1 ? { ...definition.budget, ...options.budget } : options.budget;
    if (budget && Object.keys(budget).length > 0) scope.note({ type: "budget", budget });
    const { move } = options;
    if (move) scope.child(keys.moves).child(`[${move.position}]`).mark({ type: "value", value: move.request });
    if (attempt > 1) journal.setState({ status: "running" });
    // An attempt that only records an ending, or that has no client, needs no place.
    const willWork = Boolean(definition.open) === Boolean(options.work);
    if (quotas && willWork) await quotas.enter();

    const { manifest, execution } = definition;
    const width = execution?.mode === "parallel" ? (execution.maxConcurrency ?? 4) : Infinity;
    const run: RunContext = {
      id,
      definition,
      earlier: definition.continues && (options.earlier ?? (await earlierOf(store, services.secrets, definition))),
      services,
      options,
      oracle,
      journal,
      initialLength,
      inbox,
      alarm,
      root: scope,
      caller: { principal: definition.principal, ended: ended.promise },
      budget: createBudgetGuard(ledger, limits, clock),
      quotas,
      envelopes: await services.calls.envelopes(definition.principal),
      planner: createPlanner(services.conditions, definition.experts, execution?.mode === "sequential"),
      slots: createLimiter(Math.min(width, limits.concurrency)),
      modelCalls: createLimiter(limits.concurrency),
      asking: createLimiter(1),
      skillQuestions: createLimiter(1),
      delta({ key, ids }, text) {
        if (!feed.hasReaders && !services.observe) return;
        const body = { type: "text.delta", text: services.secrets.redact(text), ...ids } as const;
        publish(toEvent(id, { key, time: clock.now(), body }));
      },
    };
    const frame: Frame = {
      run,
      scope,
      signal: stop.signal,
      workspace: await services.openWorkspace(fileLogOf(run)),
      manifest,
      connections: [manifest.connections ?? []],
      depth: 0,
      failuresBefore: ledger.lastFailure,
      earlierStepFailed: () => false,
      ...rootLabels(run),
    };
    if (definition.open && !options.work) throw waitingForClient();
    for (;;) {
      try {
        const { variables, labels } = definition;
        const output = await (options.work?.(frame) ?? (await runManifest(frame, variables, labels?.variables)).output);
        await warnOfUnreadMessages(run);
        return output;
      } catch (error) {
        if (!isSuspension(error) || stop.signal.aborted) throw error;
        // An answer, a signal or a deadline that came while other work was finishing needs no new attempt.
        const awaited = [cancelKey, ...alarm.wake().keys];
        const posted = await store.inbox(id, awaited);
        if (awaited.some((key) => posted.has(key))) await inbox.refresh();
        if (!alarm.isRinging()) throw error;
        alarm.clear();
      }
    }
  }

  async function finish(): Promise<Ending> {
    try {
      // Lost requests are reported here too, since a run that is cancelled after a crash ends before it has resumed.
      const body = await work()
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
      for (const timer of timers) clearInterval(timer);
      unwatch?.();
      feed.end();
      ended.resolve();
    }
  }

  const ending = finish();
  // Nobody has to wait for a run. One that could not record its end is abandoned, and `recover` finds it.
  ending.catch(() => {});
  const interrupt = (): void => stop.abort(suspend("interrupted", "The run was interrupted."));
  return { id, events: feed.read, tap: feed.tap, ending, interrupt, nudge };
}
