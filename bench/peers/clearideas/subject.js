import { AiSdkModelAdapter, createAgentRuntime } from "@clearideas/agent-runtime";
import { SqliteRunStore } from "@clearideas/agent-runtime-store-sqlite";
import { manifestSteps, pageSchema, readPage } from "../../work.js";

const tools = {
  listTools: async () => [{ name: "page", description: "Reads a page.", inputSchema: pageSchema }],
  executeTool: async ({ id, name, input }) => ({ callId: id, name, output: readPage(input) }),
};

async function run(steps, { size, file, model }, request = {}) {
  const manifest = {
    schemaVersion: "1.0",
    model: { provider: "scripted", model: "scripted" },
    limits: { maxToolCallsPerIteration: size + 1 },
    steps: steps.with(-1, { ...steps.at(-1), includeInFinalOutput: true }),
  };
  const adapter = new AiSdkModelAdapter({ resolveModel: () => model });
  // Without `stream` it uses `generateText`, which is the faster.
  const adapters = { model: { generate: (asked) => adapter.generate(asked) }, tools };
  return (await createAgentRuntime({ manifest, runStore: new SqliteRunStore(file), ...adapters }).run(request)).output;
}

export const chain = (job) => run(manifestSteps.chain(job.size), job);
export const toolLoop = (job) => run(manifestSteps.toolLoop(), job);
export const graph = (job) => run(manifestSteps.graph(), job, { execution: { mode: "parallel" } });
