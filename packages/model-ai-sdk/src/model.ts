import type { Model, ModelRequest, RepairLog } from "@reins/core";
import { callOptions } from "./call-options.ts";
import { knownContextWindow } from "./catalog.ts";
import { modelError, refusalOf } from "./errors.ts";
import { exchange } from "./exchange.ts";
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
  // A vendor's own model has a field for its thinking, so a tag in its text is one that it was asked for.
  const thinksInText = target.family === "other" || knownContextWindow(target.modelId) === undefined;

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
      const repairer = createRepairer(target, request, build, options.repairs ?? ownLog);
      for (;;) {
        const outgoing = repairer.outgoing();
        const model = outgoing.asksUsage || !target.loadWithoutUsage ? sdk : await target.loadWithoutUsage();
        const draft = newDraft(options.onText, thinksInText);
        try {
          await exchange(target, model, outgoing, draft, options);
          const reply = replyOf(draft, request, target);
          repairer.accepted();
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
