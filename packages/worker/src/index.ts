import { setImmediate as nextTurn } from "node:timers/promises";
import { type ClientMessage, frame, protocolVersion, readRequests, type WorkerMessage } from "@reins/compute-kit";
import { hasCode, messageOf, ReinsError } from "@reins/core";
import type { AttemptOptions, Host, Run } from "@reins/host";

type Send = (message: WorkerMessage) => void;
type Answer = Extract<ClientMessage, { type: "answer" }>["answer"];

const aliveEveryMs = 1000;
/** At six characters for each, when escaped, this stays within one message. */
const deltaPieces = /[\s\S]{1,50000}/gu;

/** Puts questions to the client. Once it has gone they stay pending, and the run goes on or suspends without it. */
function askThrough(requests: AsyncIterable<ClientMessage>, send: Send): NonNullable<AttemptOptions["ask"]> {
  const waiting = new Map<string, (answer: Answer) => void>();
  const hungUp = (async (): Promise<undefined> => {
    for await (const request of requests)
      if (request.type === "answer") waiting.get(request.approvalId)?.(request.answer);
  })().catch(() => undefined);
  return async ({ id: approvalId }, signal) => {
    // The events before the question go first.
    await nextTurn();
    if (signal.aborted) return undefined;
    const answered = new Promise<Answer>((resolve) => waiting.set(approvalId, resolve));
    signal.addEventListener("abort", () => send({ type: "withdraw", approvalId }));
    send({ type: "ask", approvalId });
    return Promise.race([answered, hungUp]).finally(() => waiting.delete(approvalId));
  };
}

async function report(run: Run, send: Send): Promise<void> {
  send({ type: "started" });
  for await (const event of run.events()) {
    if (event.type !== "text.delta") send({ type: "recorded", seq: event.seq ?? 0 });
    else for (const text of event.text.match(deltaPieces) ?? []) send({ type: "delta", event: { ...event, text } });
  }
}

function failureOf(error: unknown): WorkerMessage {
  const { code, hint } = ReinsError.is(error) ? error : { code: "WORKER_FAILED", hint: undefined };
  const retry = hasCode(error, "LEASE_LOST", "STORE_UNAVAILABLE");
  return { type: "error", error: { code, message: messageOf(error), hint }, retry };
}

/**
 * Does one job for the client on standard input and output, closes the host, and gives the process's exit code.
 * SIGTERM, SIGINT and SIGHUP hand the run back. `open` is called once the client can be told of a mistake in it.
 */
export async function serveWorker(open: () => Promise<Host>): Promise<number> {
  const requests = readRequests(process.stdin);
  const first = (await requests.next()).value;
  if (first?.type !== "job") {
    throw new ReinsError("INVALID_INPUT", "The worker was sent no job.", {
      hint: "It is for `compute: process` or `modal` to start, and speaks the worker protocol.",
    });
  }
  // A client that detached, or died, has closed these.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const send: Send = (message) => {
    if (process.stdout.writable) for (const piece of frame(first.token, message)) process.stdout.write(piece);
  };
  const stop = new AbortController();
  const handBack = (): void => stop.abort();
  process.on("SIGTERM", handBack).on("SIGINT", handBack).on("SIGHUP", handBack);
  const beat = setInterval(send, aliveEveryMs, { type: "alive" });
  let host: Host | undefined;
  try {
    if (first.protocol !== protocolVersion) {
      throw new ReinsError(
        "PROTOCOL_ERROR",
        `It speaks protocol ${protocolVersion}, and the client ${first.protocol}.`,
        {
          hint: "Run the same version of Reins in the client and the worker.",
        },
      );
    }
    host = await open();
    const ask = first.asks ? askThrough(requests, send) : undefined;
    let reported: Promise<void> | undefined;
    const onStart = (run: Run): void => {
      // The client reads the journal itself, so it misses nothing if this fails.
      reported = report(run, send).catch(() => {});
    };
    const done = await host.work(first.job, { signal: stop.signal, ask, onStart });
    await reported;
    if (done) send({ type: "done" });
    return done ? 0 : 130;
  } catch (error) {
    send(failureOf(error));
    return 1;
  } finally {
    clearInterval(beat);
    process.off("SIGTERM", handBack).off("SIGINT", handBack).off("SIGHUP", handBack);
    await host?.close();
    await new Promise((flushed) => process.stdout.write("", flushed));
  }
}
