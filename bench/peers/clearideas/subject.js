import { AiSdkModelAdapter, createAgentRuntime } from "@clearideas/agent-runtime";
import { SqliteRunStore } from "@clearideas/agent-runtime-store-sqlite";
import { atOnce, crowdManifest, manifestSteps, pageSchema, readPage } from "../../work.js";

const tools = {
  listTools: async () => [{ name: "page", description: "Reads a page.", inputSchema: pageSchema }],
  executeTool: async ({ id, name, input }) => ({ callId: id, name, output: readPage(input) }),
};

function runtimeOf({ steps, variables }, { size, file, model }) {
  const manifest = {
    schemaVersion: "1.0",
    model: { provider: "scripted", model: "scripted" },
    limits: { maxToolCallsPerIteration: size + 1 },
    ...(variables && { variables }),
    steps: steps.with(-1, { ...steps.at(-1), includeInFinalOutput: true }),
  };
  const adapter = new AiSdkModelAdapter({ resolveModel: () => model });
  // Without `stream` it uses `generateText`, which is the faster.
  const adapters = { model: { generate: (asked) => adapter.generate(asked) }, tools };
  return createAgentRuntime({ manifest, runStore: new SqliteRunStore(file), ...adapters });
}

async function run(steps, job, request = {}) {
  return (await runtimeOf({ steps }, job).run(request)).output;
}

export const chain = (job) => run(manifestSteps.chain(job.size), job);
export const toolLoop = (job) => run(manifestSteps.toolLoop(), job);
export const graph = (job) => run(manifestSteps.graph(), job, { execution: { mode: "parallel" } });

export function many(job) {
  return atOnce(job, (model) => {
    const runtime = runtimeOf(crowdManifest(), { ...job, model });
    return async (value) => (await runtime.run({ variables: [{ key: "input", value }] })).output;
  });
}
