// One of several processes on a store: `store-worker.ts <kind> <location> <job> <name>`. It says "ready", waits for a
// line, and then prints a line for each write that the store acknowledged.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeSync } from "node:fs";
import { hasCode, type Store } from "@reins/core";

const [kind, location, job = "", name = ""] = process.argv.slice(2);
const store: Store = (await import(`../../packages/stores/${kind}/src/index.ts`))[`${kind}Store`](location);
const claim = { holder: name, ttlMs: 600_000 };
const say = (line: string): unknown => writeSync(1, `${line}\n`);
const tolerate =
  (...codes: string[]) =>
  (error: unknown): void => {
    if (!hasCode(error, ...codes)) throw error;
  };
const create = (id: string, release = false) =>
  store.create({ id, name, createdAt: 1 }, claim, {
    position: 0,
    records: [],
    state: { status: "running", pending: [] },
    release,
  });

const jobs: Record<string, () => Promise<unknown>> = {
  async create() {
    await create(name);
    await create("contested").then(() => say("won"), tolerate("RUN_EXISTS"));
  },
  /** Takes the run from whoever holds it and appends until it is taken back, for ever. */
  async fight() {
    for (;;) {
      try {
        const lease = await store.acquire("a", claim, (await store.get("a"))?.lease?.fence);
        for (let position = (await store.get("a"))?.length ?? 0; ; position += 2) {
          const record = JSON.stringify({
            position,
            fence: lease.fence,
            name,
            filler: "x".repeat(position % 50 ? 0 : 100_000),
          });
          await store.append(lease, { position, records: [record, record] });
          say(`${position} ${name}`);
        }
      } catch (error) {
        tolerate("RUN_BUSY", "LEASE_LOST")(error);
      }
    }
  },
  async churn() {
    for (let round = 0; round < 60; round++) {
      await create("a", true).then(() => say("created"), tolerate("RUN_EXISTS"));
      await store.list();
      await store.remove("a").then(() => say("removed"), tolerate("RUN_NOT_FOUND"));
      if (round % 4 === 0) await store.close();
    }
  },
  /** Twenty runs append side by side, for ever. */
  async crowd() {
    const appendForEver = async (id: string) => {
      const lease = await create(id);
      for (let position = 0; ; position++) {
        await store.append(lease, { position, records: [`${position}`] });
        say(`${id} ${position}`);
      }
    };
    await Promise.all(Array.from({ length: 20 }, (_, at) => appendForEver(`${name}-${at}`)));
  },
  /** Three runs commit at once, and the second's commit is larger than the disk allows. */
  async squeeze() {
    const leases = await Promise.all(["a", "b", "c"].map((id) => create(id)));
    const appends = leases.map(async (lease) => {
      const record = JSON.stringify(randomBytes(lease.runId === "b" ? 600_000 : 10).toString("hex"));
      const append = store.append(lease, { position: 0, records: [record] });
      await append.then(() => say(lease.runId), tolerate("STORE_UNAVAILABLE"));
    });
    await Promise.all(appends);
  },
  async fill() {
    const lease = await create("a");
    try {
      for (let position = 0; ; position++) {
        await store.append(lease, { position, records: [JSON.stringify(randomBytes(5000).toString("hex"))] });
        say("appended");
      }
    } catch (error) {
      tolerate("STORE_UNAVAILABLE")(error);
    }
  },
};

say("ready");
await once(process.stdin, "data");
process.stdin.on("end", () => process.exit(1)).unref();
await jobs[job]?.();
await store.close();
