// Its workflow steps call the model's own `doGenerate`, so they pay for no model library.
import { Mastra } from "@mastra/core/mastra";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { LibSQLStore } from "@mastra/libsql";
import { z } from "zod";
import { branches, firstPrompt, loopPrompt, readPage, slowPrompt } from "../../work.js";

const schemas = { inputSchema: z.any(), outputSchema: z.any() };

function open(file, parts) {
  return new Mastra({ storage: new LibSQLStore({ id: "store", url: `file:${file}` }), logger: false, ...parts });
}

function step(id, model, promptOf) {
  const execute = async ({ inputData }) => {
    const prompt = [{ role: "user", content: [{ type: "text", text: promptOf(inputData) }] }];
    return (await model.doGenerate({ prompt })).content[0].text;
  };
  return createStep({ id, ...schemas, execute });
}

function sequence(id, steps) {
  return steps.reduce((workflow, next) => workflow.then(next), createWorkflow({ id, ...schemas })).commit();
}

async function run(main, file) {
  const started = await open(file, { workflows: { main } }).getWorkflow("main").createRun();
  return (await started.start({ inputData: firstPrompt })).result;
}

export function chain({ size, file, model }) {
  const steps = Array.from({ length: size }, (_, at) => step(`s${at}`, model, (text) => text));
  return run(sequence("main", steps), file);
}

export async function toolLoop({ size, file, model }) {
  const [{ Agent }, { createDurableAgent }, { createTool }] = await Promise.all([
    import("@mastra/core/agent"),
    import("@mastra/core/agent/durable"),
    import("@mastra/core/tools"),
  ]);
  const inputSchema = z.object({ page: z.number() });
  const page = createTool({ id: "page", description: "Reads a page.", inputSchema, execute: readPage });
  const agent = new Agent({ id: "reader", name: "reader", instructions: "Read.", model, tools: { page } });
  const mastra = open(file, { agents: { reader: createDurableAgent({ agent }) } });
  return (await mastra.getAgent("reader").generate(loopPrompt, { maxSteps: size + 1 })).text;
}

export function graph({ file, model }) {
  const stepsOf = (latencies) => latencies.map((ms, at) => step(`s${at}`, model, (text) => slowPrompt(ms, text)));
  const main = createWorkflow({ id: "main", ...schemas })
    .parallel(branches.map((latencies, branch) => sequence(`b${branch}`, stepsOf(latencies))))
    .then(step("join", model, ({ b0, b1 }) => slowPrompt(50, b0, b1)));
  return run(main.commit(), file);
}
