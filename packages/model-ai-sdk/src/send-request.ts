import type { LanguageModelV4CallOptions } from "@ai-sdk/provider";
import { type ModelCallOptions, messageOf } from "@reins/core";
import { stalledError } from "./errors.ts";
import { addStreamPart, addWholeReply, type ReplyDraft } from "./reply.ts";
import type { OutgoingRequest, SdkModel, Target } from "./target.ts";
import { onBytesReceived } from "./watched-fetch.ts";

/** Models whose `doStream` says that it is not implemented. */
const nonStreamingModels = new WeakSet<SdkModel>();

/**
 * Sends one request, and reads its reply into `draft`. Ends on cancellation or silence even when the model ignores its
 * signal.
 */
export async function sendRequest(
  target: Target,
  sdk: SdkModel,
  outgoing: OutgoingRequest,
  draft: ReplyDraft,
  { signal, idleMs }: ModelCallOptions,
): Promise<void> {
  signal.throwIfAborted();

  const controller = new AbortController();
  const interrupted = Promise.withResolvers<never>();
  const interrupt = (reason: unknown): void => {
    interrupted.reject(reason);
    controller.abort(reason);
  };
  const cancel = (): void => interrupt(signal.reason);
  const idleTimer = setTimeout(() => interrupt(stalledError(target, idleMs)), Math.min(idleMs, 2 ** 31 - 1));
  const resetIdleTimer = (): void => {
    idleTimer.refresh();
  };
  signal.addEventListener("abort", cancel);
  const stopListening = onBytesReceived(controller.signal, resetIdleTimer);

  const options = { ...outgoing.options, abortSignal: controller.signal };
  const streamed = outgoing.streamed && !nonStreamingModels.has(sdk);
  try {
    await Promise.race([receive(sdk, options, streamed, draft, resetIdleTimer), interrupted.promise]);
  } catch (error) {
    controller.abort(error);
    throw error;
  } finally {
    clearTimeout(idleTimer);
    stopListening();
    signal.removeEventListener("abort", cancel);
  }
}

async function receive(
  sdk: SdkModel,
  options: LanguageModelV4CallOptions,
  streamed: boolean,
  draft: ReplyDraft,
  onPart: () => void,
): Promise<void> {
  let started: Awaited<ReturnType<NonNullable<SdkModel["doStream"]>>> | undefined;
  try {
    if (streamed) started = await sdk.doStream?.(options);
  } catch (error) {
    // A mock with only `doGenerate` throws "Not implemented". An HTTP 501 may say the same, but it has a status code.
    const cannotStream = !("statusCode" in Object(error)) && /not implemented/i.test(messageOf(error));
    if (!cannotStream || !sdk.doGenerate) throw error;
    nonStreamingModels.add(sdk);
  }

  if (!started) {
    const result = await sdk.doGenerate?.(options);
    options.abortSignal?.throwIfAborted();
    if (result) addWholeReply(draft, result);
    return;
  }

  const reader = started.stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    if (options.abortSignal?.aborted) return reader.cancel();
    onPart();
    addStreamPart(draft, next.value);
  }
}
