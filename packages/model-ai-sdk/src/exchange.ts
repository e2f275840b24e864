import type { LanguageModelV4CallOptions } from "@ai-sdk/provider";
import { type ModelCallOptions, messageOf } from "@reins/core";
import { stalled } from "./errors.ts";
import { type Draft, takeContent, takePart } from "./reply.ts";
import type { Outgoing, SdkModel, Target } from "./target.ts";
import { onLifeSign } from "./watched-fetch.ts";

/** Models whose `doStream` says that it is not implemented. */
const unstreamed = new WeakSet<SdkModel>();

/** Sends one request, and reads its reply into `draft`. Ends on cancellation or silence even when the model ignores its signal. */
export async function exchange(
  target: Target,
  sdk: SdkModel,
  outgoing: Outgoing,
  draft: Draft,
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
  const silence = setTimeout(() => interrupt(stalled(target, idleMs)), Math.min(idleMs, 2 ** 31 - 1));
  const alive = (): void => void silence.refresh();
  signal.addEventListener("abort", cancel);
  onLifeSign(controller.signal, alive);
  const options = { ...outgoing.options, abortSignal: controller.signal };
  const streamed = outgoing.streamed && !unstreamed.has(sdk);
  try {
    await Promise.race([receive(sdk, options, streamed, draft, alive), interrupted.promise]);
  } catch (error) {
    controller.abort(error);
    throw error;
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", cancel);
  }
}

async function receive(
  sdk: SdkModel,
  options: LanguageModelV4CallOptions,
  streamed: boolean,
  draft: Draft,
  alive: () => void,
): Promise<void> {
  let started: Awaited<ReturnType<NonNullable<SdkModel["doStream"]>>> | undefined;
  try {
    if (streamed) started = await sdk.doStream?.(options);
  } catch (error) {
    // How a mock with only `doGenerate` answers. An HTTP 501 may have the same words.
    if (!sdk.doGenerate || "statusCode" in Object(error) || !/not implemented/i.test(messageOf(error))) throw error;
    unstreamed.add(sdk);
  }
  if (!started) {
    const result = await sdk.doGenerate?.(options);
    options.abortSignal?.throwIfAborted();
    if (result) takeContent(draft, result);
    return;
  }
  const reader = started.stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    if (options.abortSignal?.aborted) return reader.cancel();
    alive();
    takePart(draft, next.value);
  }
}
