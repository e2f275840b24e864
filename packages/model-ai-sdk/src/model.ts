import type { LanguageModelV4CallOptions } from "@ai-sdk/provider";
import {
  type Model,
  type ModelCallOptions,
  type ModelReply,
  type ModelRequest,
  messageOf,
  ReinsError,
} from "@reins/core";
import { callOptions } from "./call-options.ts";
import { modelError, stalled } from "./errors.ts";
import { type Projection, projection } from "./projection.ts";
import { type Draft, newDraft, replyOf, takeContent, takePart } from "./reply.ts";
import type { SdkModel, Target } from "./target.ts";

interface Loaded {
  sdk: SdkModel;
  project: Projection;
  streams: boolean;
}

export function modelFor(target: Target): Model {
  let loaded: Loaded | undefined;
  const refusedSchemas = new Set<string>();

  async function load(): Promise<Loaded> {
    const sdk = await target.load();
    const current = sdk.specificationVersion === "v4";
    const project = projection({
      taggedFiles: current,
      mediaInResults: current && !sdk.provider.endsWith(".chat"),
      marksErrors: current && target.family !== "other",
    });
    return { sdk, project, streams: sdk.doStream !== undefined };
  }

  return {
    id: target.id,
    async call(request, options) {
      loaded ??= await load();
      options.signal.throwIfAborted();
      const schema = request.outputSchema ? JSON.stringify(request.outputSchema) : "";
      const asked = refusedSchemas.has(schema) ? { ...request, outputSchema: undefined } : request;
      const sent = callOptions(target, asked, loaded.project(request.messages));
      try {
        return await exchange(target, loaded, request, sent, options);
      } catch (thrown) {
        options.signal.throwIfAborted();
        const error = modelError(target, thrown);
        if (!sent.responseFormat || !blamesSchema(error)) throw error;
        // The instructions ask for the schema too, so the next try can do without it.
        refusedSchemas.add(schema);
        throw new ReinsError(error.code, error.message, {
          hint: "The next try gives the schema in the instructions alone.",
          retry: { afterMs: 0 },
        });
      }
    },
  };
}

function blamesSchema({ code, message }: ReinsError): boolean {
  return (
    code === "MODEL_REJECTED" &&
    /schema|grammar|structured.output|(response|output|text).format|response.?mime/i.test(message)
  );
}

/** Ends on cancellation or silence even when the model ignores its signal. */
async function exchange(
  target: Target,
  loaded: Loaded,
  request: ModelRequest,
  sent: LanguageModelV4CallOptions,
  { signal, idleMs, onText }: ModelCallOptions,
): Promise<ModelReply> {
  const controller = new AbortController();
  const interrupted = Promise.withResolvers<never>();
  const interrupt = (reason: unknown): void => {
    interrupted.reject(reason);
    controller.abort(reason);
  };
  const cancel = (): void => interrupt(signal.reason);
  const silence = setTimeout(() => interrupt(stalled(target, idleMs)), Math.min(idleMs, 2 ** 31 - 1));
  signal.addEventListener("abort", cancel);
  const draft = newDraft(onText);
  try {
    await Promise.race([
      receive(loaded, { ...sent, abortSignal: controller.signal }, draft, silence),
      interrupted.promise,
    ]);
    return replyOf(draft, request);
  } catch (error) {
    controller.abort(error);
    throw error;
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", cancel);
  }
}

async function receive(
  loaded: Loaded,
  sent: LanguageModelV4CallOptions,
  draft: Draft,
  silence: NodeJS.Timeout,
): Promise<void> {
  const { sdk } = loaded;
  let started: Awaited<ReturnType<NonNullable<SdkModel["doStream"]>>> | undefined;
  try {
    if (loaded.streams) started = await sdk.doStream?.(sent);
  } catch (error) {
    // How a mock with only `doGenerate` answers. An HTTP 501 may have the same words.
    if (!sdk.doGenerate || "statusCode" in Object(error) || !/not implemented/i.test(messageOf(error))) throw error;
    loaded.streams = false;
  }
  if (!started) {
    const result = await sdk.doGenerate?.(sent);
    sent.abortSignal?.throwIfAborted();
    if (result) takeContent(draft, result);
    return;
  }
  const reader = started.stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    if (sent.abortSignal?.aborted) return reader.cancel();
    silence.refresh();
    takePart(draft, next.value);
  }
}
