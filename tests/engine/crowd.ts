// Many runs of one agent in one host. As a program, `crowd.ts <store> <prefix> <appends>`, it starts them and kills itself
// once it has asked for that many appends. It prints each payment that it makes.
import { writeSync } from "node:fs";
import { defaultPolicy, type Store } from "@reins/core";
import { createHost } from "@reins/host";
import { postgresStore } from "@reins/store-postgres";
import { sqliteStore } from "@reins/store-sqlite";
import { scriptedModel } from "@reins/testkit";

export const paymentsPerRun = 3;
export const idsOf = (prefix: string): string[] => Array.from({ length: 12 }, (_, at) => `${prefix}-${at}`);
export const openStore = (location: string): Store =>
  location.startsWith("postgres:") ? postgresStore(location) : sqliteStore(location);

const steps = Array.from({ length: paymentsPerRun }, (_, at) => [
  { id: `ask${at}`, type: "prompt", prompt: "{{ text }}", outputVariable: "text" },
  { id: `pay${at}`, type: "tool", tool: "pay", input: { payment: "{{ text }}" } },
]).flat();
const agent = {
  schemaVersion: "1.0",
  variables: { text: "" },
  steps: [...steps, { id: "last", type: "prompt", prompt: "{{ text }}" }],
};

/** Each reply is its prompt and a plus, so a payment names its run and its place. */
export async function crowdHost(store: Store, pay: (payment: string) => unknown) {
  const run = ({ payment }) => {
    pay(payment);
    return "paid";
  };
  const host = await createHost({
    store,
    policy: { ...defaultPolicy, runtime: { ...defaultPolicy.runtime, approval: "full-auto" } },
    actions: [{ name: "pay", kind: "write", run }],
    models: { default: scriptedModel(({ prompt }) => ({ text: `${prompt}+`, delayMs: prompt.length % 3 })) },
  });
  return { host, start: (runId: string) => host.run(agent, { runId, variables: { text: runId } }) };
}

if (process.argv[1] === import.meta.filename) {
  const [location = "", prefix = "", appends] = process.argv.slice(2);
  const store = openStore(location);
  let left = Number(appends);
  const allStarted = Promise.withResolvers<void>();
  const append: Store["append"] = async (lease, commit) => {
    await allStarted.promise;
    const appended = store.append(lease, commit);
    // By the next turn, the batch has been sent.
    if (--left === 0) setImmediate(() => setImmediate(() => process.kill(process.pid, "SIGKILL")));
    return appended;
  };
  const { start } = await crowdHost({ ...store, append }, (payment) => writeSync(1, `${payment}\n`));
  const runs = await Promise.all(idsOf(prefix).map(start));
  allStarted.resolve();
  await Promise.all(runs.map((run) => run.result()));
}
