// The AI SDK alone, which keeps nothing: the floor for a durable runtime.
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { atOnce, branches, crowdSteps, firstPrompt, loopPrompt, pageSchema, readPage, slowPrompt } from "../../work.js";

export async function chain({ size, model }) {
  const outputs = [firstPrompt];
  for (let at = 0; at < size; at++) outputs.push((await generateText({ model, prompt: outputs.at(-1) })).text);
  return outputs.at(-1);
}

export function many(job) {
  return atOnce(
    job,
    (model) => (input) => crowdSteps(input, async (prompt) => (await generateText({ model, prompt })).text),
  );
}

export async function toolLoop({ size, model }) {
  const tools = { page: tool({ inputSchema: jsonSchema(pageSchema), execute: readPage }) };
  return (await generateText({ model, prompt: loopPrompt, tools, stopWhen: stepCountIs(size + 1) })).text;
}

export async function graph({ model }) {
  const ask = async (ms, ...inputs) => (await generateText({ model, prompt: slowPrompt(ms, ...inputs) })).text;
  const follow = async (latencies) => {
    let text = firstPrompt;
    for (const ms of latencies) text = await ask(ms, text);
    return text;
  };
  return ask(50, ...(await Promise.all(branches.map(follow))));
}
