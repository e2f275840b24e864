// Its nodes call the model's own `doGenerate`, so that no model library adds to its time.
import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { Annotation, DeltaValue, END, MessagesDeltaValue, START, StateGraph, StateSchema } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { z } from "zod";
import { ask, atOnce, branches, crowd, firstPrompt, loopPrompt, readPage, slowPrompt } from "../../work.js";

function invoke(builder, input, { size, file }) {
  const config = { configurable: { thread_id: "run" }, durability: "sync", recursionLimit: 2 * size + 10 };
  return builder.compile({ checkpointer: SqliteSaver.fromConnString(file) }).invoke(input, config);
}

export function chain(job) {
  const outputs = Annotation({ reducer: (all, added) => ({ ...all, ...added }), default: () => ({}) });
  return looping(job, Annotation.Root({ at: Annotation(), outputs }));
}

/** `DeltaValue`, which is in beta, stores only what each step adds. */
export function deltaChain(job) {
  const reducer = (all, added) => Object.assign({}, all, ...added);
  const outputs = new DeltaValue(
    z.any().default(() => ({})),
    { reducer },
  );
  return looping(job, new StateSchema({ at: z.number(), outputs }));
}

/** One node that loops is twice as fast as a node for each step. */
async function looping(job, state) {
  const builder = new StateGraph(state)
    .addNode("step", async ({ at, outputs }) => ({
      at: at + 1,
      outputs: { [`s${at}`]: await ask(job.model, outputs[`s${at - 1}`] ?? firstPrompt) },
    }))
    .addEdge(START, "step")
    .addConditionalEdges("step", ({ at }) => (at < job.size ? "step" : END));
  return (await invoke(builder, { at: 0 }, job)).outputs[`s${job.size - 1}`];
}

/** One compiled graph and one checkpointer serve every run. Its state is only the latest output. */
export function many(job) {
  return atOnce(job, (model) => {
    const compiled = new StateGraph(Annotation.Root({ at: Annotation(), text: Annotation() }))
      .addNode("step", async ({ at, text }) => ({ at: at + 1, text: await ask(model, slowPrompt(crowd.ms, text)) }))
      .addEdge(START, "step")
      .addConditionalEdges("step", ({ at }) => (at < crowd.steps ? "step" : END))
      .compile({ checkpointer: SqliteSaver.fromConnString(job.file) });
    return async (input) => {
      const config = { configurable: { thread_id: input }, durability: "sync" };
      return (await compiled.invoke({ at: 0, text: input }, config)).text;
    };
  });
}

function toPrompt({ type, content, tool_call_id: toolCallId, tool_calls: calls }) {
  if (type === "human") return { role: "user", content: [{ type: "text", text: content }] };
  if (type === "tool") {
    return { role: "tool", content: [{ type: "tool-result", toolCallId, output: { type: "text", value: content } }] };
  }
  return {
    role: "assistant",
    content: calls.map(({ id, args }) => ({ type: "tool-call", toolCallId: id, input: args })),
  };
}

/** `MessagesDeltaValue` stores only what each step adds. */
export async function toolLoop(job) {
  const builder = new StateGraph(new StateSchema({ messages: MessagesDeltaValue }))
    .addNode("model", async ({ messages }) => {
      const [part] = (await job.model.doGenerate({ prompt: messages.map(toPrompt), tools: ["page"] })).content;
      const calls = part.input ? [{ id: part.toolCallId, name: part.toolName, args: JSON.parse(part.input) }] : [];
      return { messages: [new AIMessage({ content: part.text ?? "", tool_calls: calls })] };
    })
    .addNode("tool", ({ messages }) => {
      const [{ id, args }] = messages.at(-1).tool_calls;
      return { messages: [new ToolMessage({ tool_call_id: id, content: readPage(args) })] };
    })
    .addEdge(START, "model")
    .addConditionalEdges("model", ({ messages }) => (messages.at(-1).tool_calls.length > 0 ? "tool" : END))
    .addEdge("tool", "model");
  return (await invoke(builder, { messages: [new HumanMessage(loopPrompt)] }, job)).messages.at(-1).content;
}

/** A subgraph for each branch, or the branches would advance in lockstep. */
export async function graph(job) {
  const builder = new StateGraph(Annotation.Root({ b0: Annotation(), b1: Annotation(), joined: Annotation() }));
  for (const [branch, latencies] of branches.entries()) {
    const key = `b${branch}`;
    const nodes = latencies.map((ms, at) => [
      `s${at}`,
      async (state) => ({ [key]: await ask(job.model, slowPrompt(ms, state[key] ?? firstPrompt)) }),
    ]);
    const inner = new StateGraph(Annotation.Root({ [key]: Annotation() })).addSequence(nodes).addEdge(START, "s0");
    builder.addNode(`branch${branch}`, inner.compile()).addEdge(START, `branch${branch}`);
  }
  builder
    .addNode("join", async ({ b0, b1 }) => ({ joined: await ask(job.model, slowPrompt(50, b0, b1)) }))
    .addEdge(["branch0", "branch1"], "join");
  return (await invoke(builder, { joined: "" }, job)).joined;
}
