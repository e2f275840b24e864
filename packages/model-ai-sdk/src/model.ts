import type { Model, ModelRequest, RepairLog } from "@reins/core";
import { isUnopenedAside } from "./asides.ts";
import { callOptions } from "./call-options.ts";
import { modelError, refusalOf } from "./errors.ts";
import { exchange } from "./exchange.ts";
import { thinkingStyle } from "./inline-thinking.ts";
import { type Projection, projection } from "./projection.ts";
import { createRepairer } from "./repairs/repairer.ts";
import { newDraft, replyOf } from "./reply.ts";
import type { Outgoing, SdkModel, Target } from "./target.ts";

interface Loaded {
  sdk: SdkModel;
  project: Projection;
}

export function modelFor(target: Target): Model {
  let loaded: Loaded | undefined;
  const ownLog = memoryLog();

  async function load(): Promise<Loaded> {
    const sdk = await target.load();
    const current = sdk.specificationVersion === "v4";
    const project = projection({
      taggedFiles: current,
      mediaInResults: current && !sdk.provider.endsWith(".chat"),
      marksErrors: current && target.family !== "other",
    });
    return { sdk, project };
  }

  return {
    id: target.id,
    async call(request, options) {
      loaded ??= await load();
      const { sdk, project } = loaded;
      const build = (edited: ModelRequest): Outgoing => ({
        options: callOptions(target, edited, project(edited.messages)),
        streamed: true,
        asksUsage: target.loadWithoutUsage !== undefined,
      });
      const log = options.repairs ?? ownLog;
      const repairer = createRepairer(target, request, build, log);
      const thinking = thinkingStyle(target, request.outputSchema !== undefined);
      for (;;) {
        const outgoing = repairer.outgoing();
        const model = outgoing.asksUsage || !target.loadWithoutUsage ? sdk : await target.loadWithoutUsage();
        const draft = newDraft(options.onText, thinking);
        try {
          await exchange(target, model, outgoing, draft, options);
          const reply = replyOf(draft, request, target);
          repairer.accepted();
          if (reply.message.content.some(isUnopenedAside)) {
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
          if (!refusal || !repairer.refused(refusal)) throw modelError(target, thrown);
        }
      }
    },
  };
}

/** For a caller that keeps no record of its own. */
function memoryLog(): RepairLog {
  const names = new Set<string>();
  return { names: () => [...names], add: (name) => void names.add(name) };
}
