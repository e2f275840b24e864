// The built packages, as an application embeds them. SQLite is always in WAL mode with `synchronous=FULL`.
import { atOnce, crowdManifest, manifestSteps, pageSchema, readPage } from "../work.js";

// The first release runs this same file, with its own build of the host.
const { createHost } = await import(process.env.BENCH_HOST ?? "../../packages/host/dist/index.js");

const runId = "run";

async function withHost({ size, file, model }, start, run = readPage) {
  const host = await createHost({
    store: `sqlite:${file}`,
    // A window that holds the whole conversation, as the peers send all of it.
    models: { default: { model, contextWindow: 10_000_000 } },
    actions: [{ name: "page", description: "Reads a page.", realm: "book", kind: "read", input: pageSchema, run }],
    limits: { maxTurns: size + 1 },
  });
  const result = await (await start(host)).result();
  await host.close();
  if (result.status !== "completed") throw new Error(JSON.stringify(result));
  return result.output;
}

function starting(steps, variables = {}) {
  const declared = Object.keys(variables).map((key) => ({ key, type: "array" }));
  return (host) => host.run({ schemaVersion: "1.0", variables: declared, steps }, { runId, variables });
}

export const chain = (job) => withHost(job, starting(manifestSteps.chain(job.size)));
export const toolLoop = (job) => withHost(job, starting(manifestSteps.toolLoop()));
export const graph = (job) => withHost(job, starting(manifestSteps.graph()));

export function many(job) {
  const manifest = crowdManifest();
  return atOnce(job, async (model) => {
    const host = await createHost({ store: `sqlite:${job.file}`, models: { default: { model } } });
    return async (input) => {
      const run = await host.run(manifest, { variables: { input } });
      return (await run.result()).output;
    };
  });
}

/** Also gives `growth`: the median gap between the last 1,000 model calls, divided by that of the second 1,000. */
async function withGrowth(job, work) {
  const times = [];
  const doStream = (options) => {
    times.push(performance.now());
    return job.model.doStream(options);
  };
  const output = await work({ ...job, model: { ...job.model, doStream } });
  const medianGap = (from) => {
    const gaps = times.slice(from + 1, from + 1000).map((time, at) => time - times[from + at]);
    return gaps.sort((a, b) => a - b)[500];
  };
  return { output, growth: times.length > 2000 ? medianGap(times.length - 1000) / medianGap(1000) : undefined };
}

export const longChain = (job) => withGrowth(job, chain);
export const itemLoop = (job) => withGrowth(job, overItems);

async function overItems(job) {
  const items = Array.from({ length: job.size }, (_, at) => `item ${at}`);
  const steps = [{ id: "ask", type: "prompt", prompt: "{{ item }}" }];
  const outputs = await withHost(
    job,
    starting([{ id: "each", type: "loop", loop: { source: "items" }, steps }], { items }),
  );
  return `${outputs.length} ${outputs.at(-1)}`;
}

/** A chain whose process is killed in its last model call. */
export function crash(job) {
  let calls = 0;
  const doStream = (options) =>
    ++calls < job.size ? job.model.doStream(options) : process.kill(process.pid, "SIGKILL");
  return chain({ ...job, model: { ...job.model, doStream } });
}

export const resume = (job) => withHost(job, (host) => host.resume(runId));

/** One program's reads, one after another. Timed from the first to the last, which leaves out the isolate's start. */
export async function reads(job) {
  const code = `let last; for (let page = 0; page <= ${job.size}; page++) last = await sdk.page({ page }); return last;`;
  const times = [];
  const timed = (input) => {
    times.push(performance.now());
    return readPage(input);
  };
  const output = await withHost(job, starting([{ id: "program", type: "script", tools: ["page"], code }]), timed);
  return { output, ms: times.at(-1) - times[0] };
}
