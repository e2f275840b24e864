import { defaultPolicy } from "@reins/core";
import { createHost } from "@reins/host";
import { scriptedModel } from "@reins/testkit";

// The stored runs were made with this host, and hold digests of its calls. Add to it, but change nothing.

export const runId = "stored";
export const notes = "The tide turns twice a day. ".repeat(2000);

const input = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };

function reply({ prompt, turn, results }) {
  if (prompt === "Take notes.") return notes;
  if (prompt === "Grade it.") return '{"grade":9}';
  if (!prompt.startsWith("Refund ")) return `<${prompt}>`;
  const name = ["orders__find", "orders__refund"][turn - 1];
  return name ? { calls: [{ name, input: { id: prompt.slice(7) } }] } : results.map(({ output }) => output).join(", ");
}

/** `work` lists what really ran. A refund of any order but the first asks. */
export async function storedRunHost(store, options = {}) {
  const work = [];
  const action = (verb, kind) => ({
    name: `orders.${verb}`,
    description: `To ${verb} an order.`,
    realm: "shop",
    kind,
    input,
    async run({ id }) {
      work.push(`${verb} ${id}`);
      return `${verb} ${id}`;
    },
  });
  const model = scriptedModel((request) => {
    work.push(`model: ${request.prompt.slice(0, 20)} (${request.turn})`);
    return reply(request);
  });
  const host = await createHost({
    store,
    models: { default: model },
    sandbox: "none",
    ...options,
    policy: { ...defaultPolicy, runtime: { ...defaultPolicy.runtime, approval: "full-auto" } },
    actions: [action("find", "read"), action("refund", "write")],
    rules: [{ tool: "orders.refund", when: "input.id != 'a'", decision: "ask" }],
  });
  return { host, work };
}

const script = `const found = await sdk.orders.find({ id: vars.item });
try {
  return [found, await sdk.orders.refund({ id: vars.item })].join(", ");
} catch (error) {
  return [found, await error.request("It was lost.")].join(", ");
}`;

/** It suspends inside the loop: one pass is done, one waits in a model's turn, and one in a program. */
export const manifestOf = (webhook) => ({
  schemaVersion: "1.0",
  name: "stored-run",
  variables: { orders: ["a", "b", "c"], place: { type: "string" } },
  steps: [
    { id: "notes", type: "prompt", prompt: "Take notes.", outputVariable: "notes" },
    { id: "grade", type: "prompt", prompt: "Grade it.", outputSchema: { type: "object" }, outputVariable: "review" },
    { id: "skipped", type: "prompt", prompt: "Never.", when: "review.grade < 5" },
    { id: "gate", type: "approval", prompt: "Go on in {{ place }}?", outputVariable: "gate" },
    { id: "hook", type: "webhook", url: webhook, body: { grade: "{{ review.grade }}" }, outputVariable: "hook" },
    {
      id: "code",
      type: "code",
      language: "bash",
      code: "echo kept > output/report.txt; printf ran",
      outputVariable: "code",
    },
    { id: "tool", type: "tool", tool: "orders.find", input: { id: "first" }, outputVariable: "tool" },
    {
      id: "child",
      type: "sub-run",
      variableMappings: { where: "place" },
      outputVariable: "child",
      manifest: {
        schemaVersion: "1.0",
        variables: { where: { type: "string" } },
        steps: [{ id: "greet", type: "prompt", prompt: "Greet {{ where }}." }],
      },
    },
    {
      id: "each",
      type: "loop",
      loop: { source: "orders", concurrency: 3, resultVariable: "refund" },
      outputVariable: "refunds",
      steps: [
        {
          id: "ask",
          type: "prompt",
          when: "item != 'c'",
          prompt: "Refund {{ item }}",
          tools: ["orders.*"],
          outputVariable: "refund",
        },
        {
          id: "program",
          type: "script",
          when: "item == 'c'",
          code: script,
          tools: ["orders.*"],
          outputVariable: "refund",
        },
      ],
    },
    {
      id: "last",
      type: "script",
      code: "const { notes, gate, hook, tool, child, refunds } = vars; return { notes, answer: gate.response, hook, tool, child, refunds }",
    },
  ],
});
