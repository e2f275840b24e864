// Its workflow steps call the model's own `doGenerate`, so they pay for no model library.
import { Mastra } from "@mastra/core/mastra";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { LibSQLStore } from "@mastra/libsql";
import { z } from "zod";
import { ask, atOnce, branches, crowd, firstPrompt, slowPrompt } from "../../work.js";

const schemas = { inputSchema: z.any(), outputSchema: z.any() };

export function open(file, parts) {
  return new Mastra({ storage: new LibSQLStore({ id: "store", url: `file:${file}` }), logger: false, ...parts });
}

function step(id, model, promptOf) {
  const execute = ({ inputData }) => ask(model, promptOf(inputData));
  return createStep({ id, ...schemas, execute });
}

function sequence(id, steps) {
  return steps.reduce((workflow, next) => workflow.then(next), createWorkflow({ id, ...schemas })).commit();
}

/** Gives a function that runs the workflow once. */
function runnerOf(main, file) {
  const workflow = open(file, { workflows: { main } }).getWorkflow("main");
  return async (inputData) => (await (await workflow.createRun()).start({ inputData })).result;
}

function run(main, file) {
  return runnerOf(main, file)(firstPrompt);
}

export function chain({ size, file, model }) {
  const steps = Array.from({ length: size }, (_, at) => step(`s${at}`, model, (text) => text));
  return run(sequence("main", steps), file);
}

export function many(job) {
  return atOnce(job, (model) => {
    const promptOf = (text) => slowPrompt(crowd.ms, text);
    const steps = Array.from({ length: crowd.steps }, (_, at) => step(`s${at}`, model, promptOf));
    return runnerOf(sequence("main", steps), job.file);
  });
}

export function graph({ file, model }) {
  const stepsOf = (latencies) => latencies.map((ms, at) => step(`s${at}`, model, (text) => slowPrompt(ms, text)));
  const main = createWorkflow({ id: "main", ...schemas })
    .parallel(branches.map((latencies, branch) => sequence(`b${branch}`, stepsOf(latencies))))
    .then(step("join", model, ({ b0, b1 }) => slowPrompt(50, b0, b1)));
  return run(main.commit(), file);
}
