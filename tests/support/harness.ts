import { once } from "node:events";

export const harnessName = "acme/harness";

/**
 * A harness whose model is `script`. That is given the results so far, and gives a reply: its `calls` as pairs of a
 * name and an input, or else its `text`.
 */
export function scriptedHarness(script) {
  const requests = [];
  let ids = 0;

  async function converse(task, context) {
    const results = task.messages.flatMap(({ content }) => content.flatMap((part) => part.result ?? []));
    for (;;) {
      requests.push([...results]);
      const reply = await script(results);
      const { calls = [], text = "", model = "robot" } = reply;
      const usage = reply.usage ?? { inputTokens: 1, outputTokens: 1, totalTokens: 2 };
      await context.replied({ model, text, usage });
      if (calls.length === 0) return { text, finishReason: "stop" };
      const made = calls.map(([name, input = {}]) => context.callTool({ id: `c${ids++}`, name, input }));
      results.push(...(await Promise.all(made)));
    }
  }

  const run = (task, context) => Promise.race([converse(task, context), once(context.signal, "abort")]);
  return { durability: "continued", run, requests };
}
