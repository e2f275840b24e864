// A workflow with a step for each model call. Its steps call the model's own `doGenerate`, so they pay for no model library.
import { DBOS } from "@dbos-inc/dbos-sdk";
import { ask, atOnce, crowd, firstPrompt, scriptedModel, slowPrompt, timed } from "../../work.js";

function workflowOf(name, model, steps, promptOf = (text) => text) {
  async function workflow(input) {
    let text = input;
    for (let at = 0; at < steps; at++) text = await DBOS.runStep(() => ask(model, promptOf(text)), { name: "ask" });
    return text;
  }
  return DBOS.registerWorkflow(workflow, { name });
}

/** Makes its tables and runs one step, before the clock starts. */
async function launch(database) {
  const first = workflowOf("first", scriptedModel(1), 1);
  DBOS.setConfig({
    name: "bench",
    applicationVersion: "1",
    systemDatabaseUrl: database,
    systemDatabasePoolSize: 20,
    logLevel: "error",
  });
  await DBOS.launch();
  await first(firstPrompt);
}

export async function chain({ size, database, model }) {
  const workflow = workflowOf("chain", model, size);
  await launch(database);
  return timed(() => workflow(firstPrompt));
}

export function many(job) {
  return atOnce(job, async (model) => {
    const workflow = workflowOf("crowd", model, crowd.steps, (text) => slowPrompt(crowd.ms, text));
    await launch(job.database);
    return workflow;
  });
}
