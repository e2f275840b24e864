import { randomUUID } from "node:crypto";
import {
  type ContinueContext,
  type Json,
  ReinsError,
  type Task,
  type TaskResult,
  type ToolResult,
  type Usage,
} from "@reins/core";

/** How long a tool call waits for the reply that made it to be recorded. */
const maxReplyWaitMs = 10_000;
const tokenKinds = ["inputTokens", "outputTokens", "cachedInputTokens", "cacheWriteTokens", "reasoningTokens"] as const;

type Counts = Omit<Usage, "totalTokens">;

/**
 * How an adapter reports to the engine. The engine needs each reply recorded before that reply's tool calls, and the
 * relay keeps that order, whatever order the harness reports in.
 */
export interface Relay {
  task: Task;
  /** Aborts when the task is over, for any reason. */
  signal: AbortSignal;
  notice: ContinueContext["notice"];
  /** Says that a reply has begun, so that its calls wait until it is recorded. */
  replying(): void;
  text(delta: string): void;
  /** Ends a reply, whose text is what was streamed since the last one unless it is given. */
  replied(model: string, usage: Counts, text?: string): void;
  /**
   * Records what the harness's own total has beyond the replies so far, as one more reply. That is the usage of
   * requests that it shows in no other way, such as a summary of its context or a reply that it threw away. With `text`,
   * a reply is known to have come, and is recorded even if the total leaves it out.
   */
  reconcile(model: string, total: Counts, text?: string): Promise<void>;
  /** One governed call. It settles only with the host's answer, and never rejects. */
  call(name: string, input: Json, id?: string): Promise<ToolResult>;
  /** The last reply, once it is recorded. */
  answer(finishReason?: TaskResult["finishReason"]): Promise<TaskResult>;
}

/** Runs `drive` until it settles, the context aborts or the engine reports a fault, whichever is first. */
export async function withRelay(
  task: Task,
  context: ContinueContext,
  drive: (relay: Relay) => Promise<TaskResult>,
): Promise<TaskResult> {
  context.signal.throwIfAborted();
  const taskEnd = new AbortController();
  const signal = AbortSignal.any([context.signal, taskEnd.signal]);
  const stopped = Promise.withResolvers<never>();
  signal.addEventListener("abort", () => stopped.reject(signal.reason), { once: true });

  // Once the task is over, calls stay pending. A harness would pass a rejection to the model as the tool's result.
  const never = new Promise<never>(() => {});
  const abortTask = (error: unknown): Promise<never> => {
    taskEnd.abort(error);
    return never;
  };

  const reported: Counts = { inputTokens: 0, outputTokens: 0 };
  let streamed = "";
  let lastText: string | undefined;
  /** Settles when all replies so far are in the journal. */
  let recorded: Promise<void> = Promise.resolve();
  /** Set from a reply's start to its end. */
  let openReply: PromiseWithResolvers<void> | undefined;

  async function replyRecorded(): Promise<void> {
    if (openReply) {
      // If its stream broke, a harness may wait for its calls' results before it ends the reply. That would deadlock.
      const timer = setTimeout(openReply.resolve, maxReplyWaitMs).unref();
      await openReply.promise;
      clearTimeout(timer);
    }
    await recorded;
  }

  const relay: Relay = {
    task,
    signal,
    notice: (level, message) => context.notice(level, message),
    replying() {
      openReply ??= Promise.withResolvers();
    },
    text(delta) {
      streamed += delta;
      if (delta && !signal.aborted) context.text(delta);
    },
    replied(model, counts, text = streamed) {
      const usage = { ...counts, totalTokens: counts.inputTokens + counts.outputTokens };
      for (const kind of tokenKinds) reported[kind] = (reported[kind] ?? 0) + (counts[kind] ?? 0);
      recorded = recorded
        .then(() => (signal.aborted ? never : context.replied({ model, text, usage })))
        .catch(abortTask);
      lastText = text;
      streamed = "";
      openReply?.resolve();
      openReply = undefined;
    },
    async reconcile(model, total, text) {
      const rest: Counts = { inputTokens: 0, outputTokens: 0 };
      for (const kind of tokenKinds) {
        const missing = (total[kind] ?? 0) - (reported[kind] ?? 0);
        if (missing > 0) rest[kind] = missing;
      }
      if (rest.inputTokens + rest.outputTokens > 0) relay.replied(model, rest, text ?? "");
      else if (text !== undefined) relay.replied(model, { ...rest, estimated: true }, text);
      await recorded;
    },
    async call(name, input, id = `call_${randomUUID().replaceAll("-", "")}`) {
      await replyRecorded();
      return signal.aborted ? never : context.callTool({ id, name, input }).catch(abortTask);
    },
    async answer(finishReason = "stop") {
      await recorded;
      if (lastText === undefined) {
        throw new ReinsError("HARNESS_FAILED", "The harness reported success, but no reply or usage.", {
          hint: "Install the tested version, which `reins doctor` names.",
        });
      }
      return { text: lastText, finishReason };
    },
  };

  try {
    return await Promise.race([stopped.promise, drive(relay)]);
  } finally {
    taskEnd.abort();
  }
}
