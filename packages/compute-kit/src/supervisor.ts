import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { type Compute, type Job, type JobListener, messageOf, ReinsError, waitSchema } from "@reins/core";
import { z } from "zod";
import { readFrames } from "./framing.ts";
import { type ClientMessage, protocolVersion, type WorkerMessage } from "./messages.ts";

/** One worker, wherever it runs. */
export interface StartedWorker {
  send(line: string): void;
  /** Its standard output, which ends when it does. */
  output: AsyncIterable<Uint8Array>;
  /** Ends it and whatever it started, and tells how it ended, as in "exit code 1". */
  kill(): Promise<string>;
  /** Closes its standard input, and leaves it to finish by itself. */
  release(): Promise<void>;
}

/** The options of every compute that starts a worker for each job. */
export const supervision = {
  restarts: z.int().min(0).default(3),
  silence: waitSchema.default(60_000),
};
type Limits = { restarts: number; silence: number };

/** Why a worker did not see its job through. */
interface Setback {
  message: string;
  hint?: string;
  retry: boolean;
}

const exitWithinMs = 5000;

/** Relays one worker's messages until it is done or dead. With no listener, it is let go once it holds the run. */
async function converse(
  worker: StartedWorker,
  job: Job,
  limits: Limits,
  listener?: JobListener,
): Promise<Setback | undefined> {
  const token = randomBytes(12).toString("hex");
  const send = (message: ClientMessage): void => worker.send(`${JSON.stringify(message)}\n`);
  const questions = new Map<string, AbortController>();
  const messages = readFrames(token, worker.output, (line) => console.error(line));
  let started = false;

  async function ask(approvalId: string): Promise<void> {
    const withdrawn = new AbortController();
    questions.set(approvalId, withdrawn);
    const answer = await listener?.ask?.(approvalId, withdrawn.signal).catch(() => undefined);
    send({ type: "answer", approvalId, answer: answer && { ...answer, approved: answer.approved === true } });
  }
  async function hear(withinMs: number): Promise<WorkerMessage | "silent" | undefined> {
    const { promise, resolve } = Promise.withResolvers<"silent">();
    const timer = setTimeout(resolve, withinMs, "silent");
    return Promise.race([messages.next().then(({ value }) => value), promise]).finally(() => clearTimeout(timer));
  }
  async function relay(): Promise<Setback | "done" | "died" | "left"> {
    let unheardSince: number | undefined;
    for (;;) {
      // A client that has stopped listening, as when it lost the store, must not be held by a worker that goes on.
      if (listener?.signal.aborted) unheardSince ??= performance.now();
      if (performance.now() - (unheardSince ?? Infinity) > exitWithinMs) return "left";
      const message = await hear(limits.silence);
      if (message === undefined) return "died";
      if (message === "silent") return { message: `said nothing for ${limits.silence / 1000} s`, retry: started };
      if (message.type === "started") started = true;
      if (message.type === "done") return "done";
      if (started && !listener) return "left";
      if (message.type === "recorded") listener?.recorded(message.seq);
      if (message.type === "delta") listener?.delta(message.event);
      if (message.type === "ask") void ask(message.approvalId);
      if (message.type === "withdraw") questions.get(message.approvalId)?.abort();
      if (message.type === "error")
        return { message: `failed: ${message.error.message}`, hint: message.error.hint, retry: message.retry };
    }
  }

  send({ type: "job", protocol: protocolVersion, token, job, asks: listener?.ask !== undefined });
  const outcome = await relay().catch((error): Setback => ({ message: `failed: ${messageOf(error)}`, retry: false }));
  for (const question of questions.values()) question.abort();
  if (outcome === "left") return void (await worker.release());
  // It has connections of its own to close.
  if (outcome === "done") await hear(exitWithinMs).catch(() => {});
  const how = await worker.kill();
  if (outcome === "done") return undefined;
  return outcome === "died" ? { message: `ended with ${how}`, retry: true } : outcome;
}

/** The client's side of the worker protocol: one worker for each job, and another if it dies. */
export function supervisor(start: () => Promise<StartedWorker>, limits: Limits): Pick<Compute, "dispatch" | "close"> {
  const inHand = new Set<Promise<void>>();

  async function supervise(first: StartedWorker, job: Job, listener?: JobListener): Promise<void> {
    let worker = first;
    for (let tries = 1; ; tries++) {
      const setback = await converse(worker, job, limits, listener);
      if (!setback) return;
      if (!setback.retry || tries > limits.restarts) {
        const count = tries > 1 ? ` ${tries} workers were tried.` : "";
        throw new ReinsError("WORKER_FAILED", `The worker ${setback.message.replace(/\.$/, "")}.${count}`, {
          hint: setback.hint ?? "Check `compute.command`, and what the worker printed on standard error.",
        });
      }
      await delay(Math.min(100 * 2 ** tries, 5000));
      if (listener?.signal.aborted) return;
      worker = await start();
    }
  }

  return {
    async dispatch(job, listener) {
      const supervising = supervise(await start(), job, listener);
      if (!listener) return supervising;
      const told: Promise<void> = supervising
        .then(() => listener.ended(), listener.ended)
        .finally(() => inHand.delete(told));
      inHand.add(told);
    },
    async close() {
      await Promise.all(inHand);
    },
  };
}
