// Reins on the Postgres server that DBOS uses.
import { createHost } from "../../packages/host/dist/index.js";
import { atOnce, crowdManifest, manifestSteps, scriptedModel, timed } from "../work.js";

async function outputOf(host, manifest, options) {
  const result = await (await host.run(manifest, options)).result();
  if (result.status !== "completed") throw new Error(JSON.stringify(result));
  return result.output;
}

/** Makes its tables and runs one step, before the clock starts. */
async function open(database, model) {
  const host = await createHost({
    store: database,
    models: { default: { model }, first: { model: scriptedModel(1) } },
  });
  const [step] = manifestSteps.chain(1);
  await outputOf(host, { schemaVersion: "1.0", model: { ref: "first" }, steps: [step] });
  return host;
}

export async function chain({ size, database, model }) {
  const host = await open(database, model);
  return timed(() => outputOf(host, { schemaVersion: "1.0", steps: manifestSteps.chain(size) }));
}

export function many(job) {
  return atOnce(job, async (model) => {
    const host = await open(job.database, model);
    const manifest = crowdManifest();
    return (input) => outputOf(host, manifest, { variables: { input } });
  });
}
