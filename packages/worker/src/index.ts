import { setImmediate as nextTurn } from "node:timers/promises";
import { type ClientMessage, frame, protocolVersion, readRequests, type WorkerMessage } from "@reins/compute-kit";
import { hasCode, messageOf, ReinsError } from "@reins/core";
import type { AttemptOptions, Host, Run } from "@reins/host";

type Send = (message: WorkerMessage) => void;
type Answer = Extract<ClientMessage, { type: "answer" }>["answer"];

const heartbeatMs = 1000;
const stopSignals = ["SIGTERM", "SIGINT", "SIGHUP"];
/** Splits streamed text into pieces that fit one message, even if JSON escapes every character as six. */
const deltaPieces = /[\s\S]{1,50000}/gu;

/**
 * Does one job for the client on standard input and output, closes the host, and gives the process's exit code.
 * SIGTERM, SIGINT and SIGHUP interrupt the run and leave it resumable. `open` is called only after the job has arrived,
 * so that an error in the configuration can be sent to the client.
 */
export async function serveWorker(open: () => Promise<Host>): Promise<number> {
  const requests = readRequests(process.stdin);
  const { value: jobMessage } = await requests.next();
  if (jobMessage?.type !== "job") {
    throw new ReinsError("INVALID_INPUT", "The worker was sent no job.", {
      hint: "It is for `compute: process` or `modal` to start, and speaks the worker protocol.",
    });
  }

  // A client that detached or died has closed these pipes. The run goes on without it.
  process.stdout.on("error", () => {});
  process.stderr.on("error", () => {});
  const send: Send = (message) => {
    if (!process.stdout.writable) return;
    for (const piece of frame(jobMessage.token, message)) process.stdout.write(piece);
  };

  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of stopSignals) process.on(signal, interrupt);
  const heartbeat = setInterval(() => send({ type: "alive" }), heartbeatMs);

  let host: Host | undefined;
  try {
    requireSameProtocol(jobMessage.protocol);
    host = await open();
    const ask = jobMessage.asks ? askThroughClient(requests, send) : undefined;
    let progressSent: Promise<void> | undefined;
    const onStart = (run: Run): void => {
      // The client reads the journal itself, so it misses nothing if this fails.
      progressSent = sendProgress(run, send).catch(() => {});
    };

    const done = await host.work(jobMessage.job, { signal: interruption.signal, ask, onStart });
    await progressSent;
    if (done) send({ type: "done" });
    return done ? 0 : 130;
  } catch (error) {
    send(toErrorMessage(error));
    return 1;
  } finally {
    clearInterval(heartbeat);
    for (const signal of stopSignals) process.off(signal, interrupt);
    await host?.close();
    await new Promise((flushed) => process.stdout.write("", flushed));
  }
}

function requireSameProtocol(clientVersion: number): void {
  if (clientVersion === protocolVersion) return;
  throw new ReinsError("PROTOCOL_ERROR", `It speaks protocol ${protocolVersion}, and the client ${clientVersion}.`, {
    hint: "Run the same version of Reins in the client and the worker.",
  });
}

/** Sends approvals to the client to be answered. If the client has gone, they stay pending in the store. */
function askThroughClient(requests: AsyncIterable<ClientMessage>, send: Send): NonNullable<AttemptOptions["ask"]> {
  const resolversByApprovalId = new Map<string, (answer: Answer) => void>();

  async function receiveAnswers(): Promise<undefined> {
    for await (const request of requests) {
      if (request.type !== "answer") continue;
      const resolve = resolversByApprovalId.get(request.approvalId);
      resolve?.(request.answer);
    }
  }
  const clientGone = receiveAnswers().catch(() => undefined);

  return async ({ id: approvalId }, signal) => {
    // Waiting a turn lets the events that led to the question reach the client first.
    await nextTurn();
    if (signal.aborted) return undefined;

    const answered = new Promise<Answer>((resolve) => resolversByApprovalId.set(approvalId, resolve));
    signal.addEventListener("abort", () => send({ type: "withdraw", approvalId }));
    send({ type: "ask", approvalId });
    return Promise.race([answered, clientGone]).finally(() => resolversByApprovalId.delete(approvalId));
  };
}

/** Of a recorded event, only its number is sent. Streamed text is sent whole, since the journal does not hold it. */
async function sendProgress(run: Run, send: Send): Promise<void> {
  send({ type: "started" });
  for await (const event of run.events()) {
    if (event.type === "text.delta") {
      const pieces = event.text.match(deltaPieces) ?? [];
      for (const text of pieces) send({ type: "delta", event: { ...event, text } });
    } else {
      send({ type: "recorded", seq: event.seq ?? 0 });
    }
  }
}

function toErrorMessage(error: unknown): WorkerMessage {
  const { code, hint } = ReinsError.is(error) ? error : { code: "WORKER_FAILED", hint: undefined };
  const retry = hasCode(error, "LEASE_LOST", "STORE_UNAVAILABLE");
  return { type: "error", error: { code, message: messageOf(error), hint }, retry };
}
