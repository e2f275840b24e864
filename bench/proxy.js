// What the proxy adds to the start of a command: `true` under `network.allow`, beside `true` with the network on.
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { defaultPolicy } from "../packages/core/dist/index.js";
import { createHost } from "../packages/host/dist/index.js";

const policy = { ...defaultPolicy, runtime: { ...defaultPolicy.runtime, approval: "full-auto", network_access: true } };
const network = { allow: ["packages.example.com"] };

/** The median time from a call's start to its result. The first call loads the proxy, and is not counted. */
async function usualStart({ size, file }, options) {
  const workspace = join(dirname(file), "workspace");
  mkdirSync(workspace);
  const times = [];
  let startedAt = 0;
  function onEvent({ type, output }) {
    if (type === "tool.started") startedAt = performance.now();
    if (type === "tool.completed" && output?.exitCode === 0) times.push(performance.now() - startedAt);
  }

  const host = await createHost({ store: `sqlite:${file}`, policy, workspace, onEvent, ...options });
  const steps = [{ id: "true", type: "tool", tool: "shell", input: { command: "true" } }];
  for (let count = 0; count <= size; count++) await (await host.run({ schemaVersion: "1.0", steps })).result();
  await host.close();
  const counted = times.slice(1).sort((a, b) => a - b);
  return { ms: counted[size >> 1], output: `${counted.length} commands` };
}

export const open = (job) => usualStart(job, {});
export const listed = (job) => usualStart(job, { network });

export function withSecret(job) {
  process.env.BENCH_TOKEN = "a-token-for-the-benchmark";
  return usualStart(job, { network, secrets: { BENCH_TOKEN: { hosts: network.allow } } });
}
