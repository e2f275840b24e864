// What every subject is given: the same model, tool and prompts. Whatever a measured process loads is plain
// JavaScript, since stripping types would add to its start and its memory.
import { hash } from "node:crypto";

/** @typedef {{ size: number, file: string, database?: string, model: ReturnType<typeof scriptedModel> }} Job */

export const firstPrompt = "Begin.";
export const loopPrompt = "Read every page.";
export const branches = [
  [300, 50, 50, 50],
  [50, 50, 50, 300],
];
export const pageSchema = { type: "object", properties: { page: { type: "number" } }, required: ["page"] };

/** 1 KB that depends on all of `seed`, and that compresses worse than prose. */
export function kilobyte(seed) {
  return hash("shake256", seed, { outputLength: 768, outputEncoding: "base64" });
}

export function readPage({ page }) {
  return kilobyte(`page ${page}`);
}

/** A prompt that the model takes `ms` to answer. */
export function slowPrompt(ms, ...inputs) {
  return `Wait ${ms} ms. ${inputs.join(" ")}`;
}

/** The model's answer, with no model library between. */
export async function ask(model, text) {
  return (await model.doGenerate({ prompt: [{ role: "user", content: [{ type: "text", text }] }] })).content[0].text;
}

/** The result of a task of which only `work` is timed. */
export async function timed(work) {
  const start = performance.now();
  const output = await work();
  return { output, ms: performance.now() - start };
}

/** Each of many runs at once takes this many steps, and the model this long for each. */
export const crowd = { steps: 10, ms: 200 };

/**
 * Runs `size` runs at once, and counts those whose output is right. `blocked` is the longest that the event loop stood
 * still once every run had called the model. `open` gets the model, and gives a function that does one run.
 */
export async function atOnce({ size, model }, open) {
  const { monitorEventLoopDelay } = await import("node:perf_hooks");
  const delays = monitorEventLoopDelay({ resolution: 1 });
  let begun = 0;
  const watched = (method) => (options) => {
    const isFirstStep = options.prompt.at(-1).content[0].text.includes(firstPrompt);
    if (isFirstStep && ++begun === size) delays.enable();
    return model[method](options);
  };
  const runOne = await open({ ...model, doGenerate: watched("doGenerate"), doStream: watched("doStream") });
  const inputs = Array.from({ length: size }, (_, at) => `${firstPrompt} ${at}`);
  const start = performance.now();
  const outputs = await Promise.all(inputs.map((input) => runOne(input)));
  const ms = performance.now() - start;
  // A block is recorded only when the monitor's timer next fires, so the last would be missed.
  await new Promise((resolve) => setTimeout(resolve, 2));
  if (!delays.disable()) throw new Error(`Only ${begun} runs were seen to begin, so no block was measured.`);
  const right = inputs.filter((input, at) => outputs[at] === crowdOutput(input));
  return { output: `${right.length} runs`, ms, blocked: delays.max / 1e6 };
}

/** One of those runs as a plain loop. `answer` gives the model's answer to a prompt. */
export async function crowdSteps(input, answer) {
  let text = input;
  for (let step = 0; step < crowd.steps; step++) text = await answer(slowPrompt(crowd.ms, text));
  return text;
}

function crowdOutput(input) {
  let text = input;
  for (let step = 0; step < crowd.steps; step++) text = kilobyte(slowPrompt(crowd.ms, text));
  return text;
}

// Node loads web streams at their first use. The model needs them, so they load with it, as with any real provider.
new ReadableStream();

const usage = { inputTokens: { total: 10 }, outputTokens: { total: 10 } };

/** Asks for one page a turn. Its last answer counts the pages that are in its prompt, intact and in order. */
function nextTurn(prompt, turns) {
  const last = prompt.at(-1);
  const page = last.role === "tool" ? Number(last.content.at(-1).toolCallId.slice("call-".length)) + 1 : 1;
  if (page <= turns) {
    return { type: "tool-call", toolCallId: `call-${page}`, toolName: "page", input: JSON.stringify({ page }) };
  }
  const results = prompt.flatMap(({ role, content }) => (role === "tool" ? content : []));
  const intact = results.filter(({ output }, at) => output.value === readPage({ page: at + 1 }));
  return { type: "text", text: `${intact.length} pages` };
}

/** An AI SDK language model in this process. It yields to the event loop once a call. */
export function scriptedModel(turns) {
  async function answer({ prompt, tools }) {
    const text = tools?.length ? "" : prompt.at(-1).content[0].text;
    const ms = /^Wait (\d+) ms/.exec(text)?.[1];
    await new Promise((resolve) => (ms ? setTimeout(resolve, Number(ms)) : setImmediate(resolve)));
    const part = tools?.length ? nextTurn(prompt, turns) : { type: "text", text: kilobyte(text) };
    return { part, finishReason: { unified: part.type === "text" ? "stop" : "tool-calls" } };
  }
  return {
    specificationVersion: "v4",
    provider: "scripted",
    modelId: "scripted",
    supportedUrls: {},
    async doGenerate(options) {
      const { part, finishReason } = await answer(options);
      return { content: [part], finishReason, usage, warnings: [] };
    },
    async doStream(options) {
      const { part, finishReason } = await answer(options);
      const text = [
        { type: "text-start", id: "0" },
        { type: "text-delta", id: "0", delta: part.text },
        { type: "text-end", id: "0" },
      ];
      const parts = [...(part.type === "text" ? text : [part]), { type: "finish", finishReason, usage }];
      const start = (controller) => {
        for (const each of parts) controller.enqueue(each);
        controller.close();
      };
      return { stream: new ReadableStream({ start }) };
    },
  };
}

function promptStep(id, prompt) {
  return { id, type: "prompt", prompt, outputVariable: id };
}

/** Reins and Clear Ideas run the same steps. */
export const manifestSteps = {
  chain: (size) =>
    Array.from({ length: size }, (_, at) => promptStep(`s${at}`, at === 0 ? firstPrompt : `{{ s${at - 1} }}`)),
  crowd: () =>
    Array.from({ length: crowd.steps }, (_, at) =>
      promptStep(`s${at}`, slowPrompt(crowd.ms, at === 0 ? "{{ input }}" : `{{ s${at - 1} }}`)),
    ),
  toolLoop: () => [{ ...promptStep("answer", loopPrompt), tools: ["page"] }],
  graph: () => [
    ...branches.flatMap((latencies, branch) =>
      latencies.map((ms, at) =>
        promptStep(`b${branch}s${at}`, slowPrompt(ms, at === 0 ? firstPrompt : `{{ b${branch}s${at - 1} }}`)),
      ),
    ),
    promptStep("join", slowPrompt(50, "{{ b0s3 }}", "{{ b1s3 }}")),
  ],
};

export function crowdManifest() {
  return { schemaVersion: "1.0", variables: [{ key: "input", type: "string" }], steps: manifestSteps.crowd() };
}
