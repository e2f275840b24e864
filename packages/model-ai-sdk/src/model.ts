import type { Model, ModelRequest, RepairLog } from "@reins/core";
import { callOptions, mayBeSentAgain } from "./call-options.ts";
import { createMessageConverter, type MessageConverter } from "./convert-messages.ts";
import { modelError, refusalOf } from "./errors.ts";
import { watchOptions } from "./ignored-options.ts";
import { thinkingStyle } from "./inline-thinking.ts";
import { isUnopenedThinking } from "./non-answer-text.ts";
import { createRepairer } from "./repairs/repairer.ts";
import { newDraft, replyOf } from "./reply.ts";
import { sendRequest } from "./send-request.ts";
import type { OutgoingRequest, SdkModel, Target } from "./target.ts";

interface Loaded {
  sdk: SdkModel;
  convertMessages: MessageConverter;
}

/** Makes a `Model` that calls the target, and sends a repaired request when the provider refuses one. */
export function modelFor(target: Target): Model {
  let loaded: Loaded | undefined;
  const ownLog = memoryLog();

  async function load(): Promise<Loaded> {
    const sdk = await target.load();
    const isV4 = sdk.specificationVersion === "v4";
    const convertMessages = createMessageConverter({
      taggedFiles: isV4,
      mediaInResults: isV4 && !sdk.provider.endsWith(".chat"),
      flagsErrors: target.family === "anthropic" || target.family === "google",
    });
    return { sdk, convertMessages };
  }

  return {
    id: target.id,
    async call(request, options) {
      loaded ??= await load();
      const { sdk, convertMessages } = loaded;
      const build = (edited: ModelRequest): OutgoingRequest => ({
        options: callOptions(target, edited, convertMessages(edited.messages, mayBeSentAgain(edited))),
        streamed: true,
        asksUsage: target.loadWithoutUsage !== undefined,
      });
      const log = options.repairs ?? ownLog;
      const repairer = createRepairer(target, request, build, log);
      const thinking = thinkingStyle(target, request.outputSchema !== undefined);

      for (;;) {
        const { outgoing, ignoredOptions } = watchOptions(target, repairer.outgoing(), request.providerOptions);
        const model = outgoing.asksUsage || !target.loadWithoutUsage ? sdk : await target.loadWithoutUsage();
        const draft = newDraft(options.onText, thinking);
        try {
          await sendRequest(target, model, outgoing, draft, options);
          const reply = replyOf(draft, request, target);
          repairer.onAccepted();
          for (const { name, notice } of ignoredOptions(draft.warnings)) log.add(`ignored-option:${name}`, notice);
          if (reply.message.content.some(isUnopenedThinking)) {
            log.add(
              "unopened-thinking:",
              `${target.id} wrote </think> with no opening tag, so all before it is taken as thinking.`,
            );
          }
          return reply;
        } catch (thrown) {
          options.signal.throwIfAborted();
          // Once the model has begun to answer, the request was not the trouble.
          const refusal = draft.parts.length === 0 ? refusalOf(target, thrown) : undefined;
          if (!refusal || !repairer.onRefused(refusal)) throw modelError(target, thrown);
        }
      }
    },
  };
}

/** A repair log for a caller that passes none. */
function memoryLog(): RepairLog {
  const names = new Set<string>();
  return {
    names: () => [...names],
    add(name) {
      names.add(name);
    },
  };
}
