// A daemon is a few loops that share nothing but the store, so one that fails or waits holds up no other.
import { ReinsError, refuseErrors, type StoredRun } from "@reins/core";
import type { Run } from "../api/run.ts";
import type { Daemon, DaemonOptions, TriggerFiring } from "../api/triggers.ts";
import { refuseUnknownOptions } from "../method-options.ts";
import { checkNotifyUrls } from "../notify/check.ts";
import type { LiveAttempts } from "../runs/live-attempts.ts";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { checkTriggers } from "../triggers/check.ts";
import { cronTrigger } from "../triggers/cron.ts";
import { describeFailure } from "../triggers/start.ts";
import { triggersOf } from "../triggers/state.ts";
import { createDispatcher } from "./dispatcher.ts";
import { noteHandedBack } from "./notes.ts";
import { type Repeating, repeat } from "./repeat.ts";
import { createWaker } from "./waker.ts";

const defaultConcurrency = 16;
const pollMs = 250;
/** Longer, since a process sends its own at once, and each search reads all that are unsent. */
const notificationPollMs = 1000;

export interface DaemonHost {
  parts: Parts;
  live: LiveAttempts;
  resume(run: StoredRun): Promise<Run>;
}

/** A worker receives no webhooks, so it needs neither their secrets nor their files. */
export async function startDaemon(
  { parts, live, resume }: DaemonHost,
  options: DaemonOptions,
  role: "daemon" | "worker",
): Promise<Daemon> {
  refuseUnknownOptions("daemon", options, ["concurrency", "log"]);
  const { concurrency = defaultConcurrency } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new ReinsError("INVALID_INPUT", "The concurrency of a daemon must be a whole number from 1.");
  }
  const { settings, services } = parts;
  const compute = isInline(settings) ? undefined : (await parts.compute()).compute;
  if (compute?.serve && options.concurrency !== undefined) {
    throw new ReinsError("INVALID_INPUT", `On ${compute.name}, runs execute in workers and not in the daemon.`, {
      hint: "Give the concurrency to `reins worker`.",
    });
  }

  const log = options.log ?? (() => {});
  const warn = options.log ?? ((line: string) => console.warn(`warning: ${line}`));
  const onError = (subject: string, error: unknown): void =>
    warn(`${subject} will be tried again. ${describeFailure(parts, error)}`);

  const triggers = triggersOf(settings.config).filter(({ cron }) => role === "daemon" || cron !== undefined);
  const problems = [...(await checkTriggers(parts, triggers, "error")), ...checkNotifyUrls(settings, "error")];
  refuseErrors(problems);
  for (const { message } of problems) warn(message);

  let waking: Repeating | undefined;
  function onFiring(name: string, { at, outcome, runId, message }: TriggerFiring): void {
    log(`Trigger ${name}, for ${at}: ${outcome === "started" ? `run ${runId}.` : `${outcome}. ${message}`}`);
    waking?.hurry();
  }
  const schedules = triggers
    .filter(({ cron }) => cron !== undefined)
    .map((trigger) => ({ ...cronTrigger(parts, trigger, (firing) => onFiring(trigger.name, firing)), trigger }));
  for (const { begin } of schedules) await begin();

  const stopping = new AbortController();
  const signal = AbortSignal.any([stopping.signal, parts.closing]);
  const loops: Repeating[] = [];
  function keep(subject: string, turn: () => Promise<unknown>, everyMs = pollMs): Repeating {
    const loop = repeat(turn, everyMs, signal, (error) => onError(subject, error));
    loops.push(loop);
    return loop;
  }

  const waker = createWaker(parts, { concurrency, signal, resume, hurry: () => waking?.hurry(), log, onError });
  if (!compute?.serve) waking = keep("The search for due runs", waker.sweep);
  else if (settings.config.triggers) waking = keep("The search for runs to queue", createDispatcher(parts, compute));
  for (const { trigger, step } of schedules) keep(`Trigger ${trigger.name}`, step);
  const { notifier } = parts;
  if (notifier) keep("The search for notifications", () => notifier.sweep(), notificationPollMs);

  async function handBack(runIds: string[]): Promise<void> {
    if (compute?.serve) return;
    const notes = runIds.map((id) => noteHandedBack(services.store, id).catch((error) => onError(`Run ${id}`, error)));
    await Promise.all(notes);
  }

  async function finish(): Promise<void> {
    // All of this process's, since closing the host interrupts those that the application or the API started too.
    await handBack(live.runIds());
    await Promise.all(loops.map(({ done }) => done));
    const inHand = [...waker.going];
    await handBack(inHand.map(([run]) => run.id));
    for (const [run] of inHand) run.interrupt();
    await Promise.all(inHand.map(([, ended]) => ended));
  }

  const stopped = parts.beforeClosing(
    new Promise<void>((resolve) => {
      if (signal.aborted) resolve(finish());
      else signal.addEventListener("abort", () => resolve(finish()), { once: true });
    }),
  );
  return {
    stop() {
      stopping.abort();
      return stopped;
    },
  };
}
