// Runs on Temporal and Postgres while workers are killed and the database crashes:
// `node --conditions=@reins/source bench/chaos.ts [--runs 200] [--workers 3] [--kill-every 3000] [--calm]`
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { availableParallelism, loadavg } from "node:os";
import { text } from "node:stream/consumers";
import { setInterval as every, setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { ManifestInput } from "../packages/core/src/index.ts";
import { createHost } from "../packages/host/src/index.ts";
import { startModelServer } from "../packages/testkit/src/index.ts";
import { startCluster } from "./cluster.ts";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "200" },
    workers: { type: "string", default: "3" },
    "kill-every": { type: "string", default: "3000" },
    calm: { type: "boolean" },
  },
});
const runCount = Number(values.runs);
const modelMs = 500;
const receiverMs = 200;
const effects = ["reserve", "publish"];

/** The idempotency keys under which each effect arrived. */
const deliveries = new Map<string, string[]>();
const receiver = createServer(async (request, response) => {
  await text(request).catch(() => {});
  const effect = String(request.url);
  deliveries.set(effect, [...(deliveries.get(effect) ?? []), String(request.headers["idempotency-key"] ?? "")]);
  await sleep(receiverMs);
  response.end("{}");
});
await once(receiver.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;

const manifest: ManifestInput = {
  schemaVersion: "1.0",
  name: "chaos",
  variables: { n: { type: "number" } },
  steps: [
    { id: "draft", type: "prompt", prompt: "draft {{ n }}", outputVariable: "draft" },
    { id: "reserve", type: "webhook", url: `${origin}/reserve/{{ n }}` },
    { id: "review", type: "prompt", prompt: "review {{ draft }}", outputVariable: "review" },
    { id: "publish", type: "webhook", url: `${origin}/publish/{{ n }}` },
    { id: "report", type: "prompt", prompt: "report {{ review }}" },
  ],
};

const model = await startModelServer(({ prompt }) => ({ text: `(${prompt})`, delayMs: modelMs }));
const { postgres, temporal, config, addWorker } = await startCluster(model.url, {
  heartbeatTimeout: "5s",
  webhooks: { allow: [`${origin}/*`] },
});
const workers = Array.from({ length: Number(values.workers) }, addWorker);
await Promise.all(workers.map(({ ready }) => ready));
const host = await createHost(config);
let finished = 0;
let kills = 0;
let killsOfServing = 0;
let restarts = 0;

/**
 * At each interval, kills the oldest serving worker and starts another. If only one is serving while others start, the
 * newest of those is killed instead. Otherwise a machine that starts workers slowly would never finish.
 */
async function killWorkers(): Promise<void> {
  for await (const _ of every(Number(values["kill-every"]))) {
    if (finished === runCount) return;
    const serving = workers.filter(({ log }) => log().includes("Serving"));
    const hitsServing = serving.length > 1 || serving.length === workers.length;
    const victim = hitsServing ? serving[0] : workers.findLast((worker) => !serving.includes(worker));
    if (!victim) return;
    await victim.kill();
    workers.splice(workers.indexOf(victim), 1);
    workers.push(addWorker());
    kills++;
    if (hitsServing) killsOfServing++;
    const at = ((performance.now() - startedAt) / 1000).toFixed(1);
    console.error(
      `Kill ${kills} at ${at} s, of a ${hitsServing ? "serving" : "starting"} worker, with ${finished} runs finished.`,
    );
  }
}

async function crashPostgres(): Promise<void> {
  while (finished < runCount / 3) await sleep(20);
  await postgres.restart();
  restarts++;
}

async function check(n: number): Promise<string[]> {
  const result = await (await host.run(manifest, { variables: { n }, runId: `run-${n}` })).result();
  const isRight = result.status === "completed" && result.output === `(report (review (draft ${n})))`;
  return isRight ? [] : [`run-${n}: ${JSON.stringify(result)}`];
}

const startedAt = performance.now();
const disruptions = Promise.all(values.calm ? [] : [killWorkers(), crashPostgres()]);
const numbers = Array.from({ length: runCount }, (_, n) => n);
const outcomes = numbers.map((n) =>
  check(n)
    .catch((error) => [`run-${n}: ${error}`])
    .finally(() => finished++),
);
const faults = (await Promise.all(outcomes)).flat();
const seconds = (performance.now() - startedAt) / 1000;
const right = runCount - faults.length;
await disruptions;

for (const effect of numbers.flatMap((n) => effects.map((name) => `/${name}/${n}`))) {
  const keys = new Set(deliveries.get(effect));
  if (keys.size !== 1 || keys.has("")) faults.push(`${effect} arrived under these keys: ${JSON.stringify([...keys])}`);
}
const details = await Promise.all((await host.runs()).map(({ id }) => host.get(id)));
console.table({
  "runs with the right output": `${right} of ${runCount}`,
  "workers killed": kills,
  "of those, while serving": killsOfServing,
  "Postgres crashes": restarts,
  "runs that changed worker": details.filter(({ attempts }) => attempts > 1).length,
  "webhooks delivered again": [...deliveries.values()].filter((keys) => keys.length > 1).length,
  "of those, under a new key": [...deliveries.values()].filter((keys) => new Set(keys).size > 1).length,
  seconds: seconds.toFixed(1),
  "runs a second": (runCount / seconds).toFixed(1),
  "cores, load": `${availableParallelism()}, ${loadavg()[0]?.toFixed(1)}`,
});
for (const fault of faults) console.error(fault);

await Promise.all([host.close(), ...workers.map(({ kill }) => kill())]);
await Promise.all([temporal.stop(), postgres.stop(), model.close()]);
process.exit(faults.length > 0 ? 1 : 0);
