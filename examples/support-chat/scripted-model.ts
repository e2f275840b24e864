// The model is scripted: it follows the rules below, and understands nothing. Any AI SDK model can take its place.
import { setTimeout as delay } from "node:timers/promises";
import { type ScriptedRequest, scriptedModel } from "@reins/testkit";
import { wrapLanguageModel } from "ai";

const wordMs = 80;

function script({ prompt, messages, results }: ScriptedRequest) {
  const id = /\b[A-Z]\d\b/.exec(prompt)?.[0];
  const result = messages.at(-1)?.role === "tool" ? results.at(-1) : undefined;
  if (!id) return "Tell me the number of your order, and I will look into it.";
  if (!result) return { text: "Let me look that up.", calls: [{ name: "orders__get", input: { id } }] };

  if (result.name === "orders__get") {
    if (result.error) return `I cannot find an order ${id}.`;
    return {
      text: "That parcel was lost. I will ask for a refund.",
      calls: [{ name: "orders__refund", input: { id } }],
    };
  }
  if (result.error) return "I am sorry, but the refund was not approved.";
  return `Good news: order ${id} is refunded. The money goes back to the card that you paid with, and should be there within five working days. We are sorry that your parcel was lost.`;
}

/** It writes a word at a time, as a real model does, so that there is time to interrupt it. */
export const model = wrapLanguageModel({
  model: scriptedModel(script),
  middleware: {
    async wrapStream({ doStream }) {
      const { stream } = await doStream();
      const slowly = new TransformStream({
        async transform(part, output) {
          if (part.type !== "text-delta") return output.enqueue(part);
          for (const word of part.delta.split(/(?= )/)) {
            await delay(wordMs);
            output.enqueue({ ...part, delta: word });
          }
        },
      });
      return { stream: stream.pipeThrough(slowly) };
    },
  },
});
