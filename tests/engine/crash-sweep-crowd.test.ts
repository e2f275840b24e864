// The crash sweep for runs that share their syncs: real stores, and processes that really die.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hasPostgres, needs, type Postgres, startPostgres } from "../support/services.ts";
import { claim, scratchFolder } from "../support/stores.ts";
import { crowdHost, idsOf, openStore, paymentsPerRun } from "./crowd.ts";

const execute = promisify(execFile);
const folder = scratchFolder();
const paymentsOf = (id) => Array.from({ length: paymentsPerRun }, (_, at) => id + "+".repeat(at + 1));
const completed = (id) => ({ status: "completed", output: id + "+".repeat(paymentsPerRun + 1) });

async function hostOn(store) {
  const payments = [];
  const crowd = await crowdHost(store, (payment) => payments.push(payment));
  onTestFinished(() => crowd.host.close().finally(() => store.close()));
  return { ...crowd, payments };
}

async function paymentsUntilKilled(location, prefix, appends) {
  const program = ["--conditions=@reins/source", join(import.meta.dirname, "crowd.ts")];
  const ending = await execute(process.execPath, [...program, location, prefix, `${appends}`]).catch((error) => error);
  expect(ending).toMatchObject({ signal: "SIGKILL", stderr: "" });
  return ending.stdout.split("\n").filter(Boolean);
}

function testCrowd(locate) {
  test("many runs end the same after a kill -9 amid their commits, and repeat no payment unannounced", async () => {
    const killedAt = { early: 30, late: 55 };
    const paid = await Promise.all(
      Object.entries(killedAt).map(([prefix, appends]) => paymentsUntilKilled(locate(), prefix, appends)),
    );
    expect(paid.map(({ length }) => length > 0)).toEqual([true, true]);
    const { host, payments } = await hostOn(openStore(locate()));

    async function finish(id) {
      let result = await (await host.resume(id)).result();
      const wasInDoubt = result.reason === "in-doubt";
      if (wasInDoubt) result = await (await host.resume(id, { inDoubt: "retry" })).result();
      expect(result).toMatchObject(completed(id));
      const own = [...paid.flat(), ...payments].filter((payment) => payment.startsWith(`${id}+`));
      expect([...new Set(own)]).toEqual(paymentsOf(id));
      expect(own.length).toBeLessThanOrEqual(paymentsPerRun + Number(wasInDoubt));
      const events = await Array.fromAsync(host.events(id));
      expect(events.map(({ seq }) => seq)).toEqual(events.map((_, at) => at + 1));
    }
    await Promise.all(Object.keys(killedAt).flatMap(idsOf).map(finish));
  });

  test("a run that is taken over amid shared commits stops, and its neighbours end as usual", async () => {
    const store = openStore(locate());
    const [taken, ...others] = idsOf("fenced");
    // Its appends have a stale fence from the start, and wait to go with the first of another run.
    const neighbourAppends = Promise.withResolvers();
    const takenAppends = Promise.withResolvers();
    async function append(lease, commit) {
      if (lease.runId === taken) {
        await store.acquire(taken, claim, lease.fence);
        takenAppends.resolve();
      } else neighbourAppends.resolve();
      await Promise.all([neighbourAppends.promise, takenAppends.promise]);
      return store.append(lease, commit);
    }
    const { start, payments } = await hostOn({ ...store, append });
    const ending = async (id) => (await start(id)).result().catch((error) => error.code);
    expect(await Promise.all([taken, ...others].map(ending))).toMatchObject(["LEASE_LOST", ...others.map(completed)]);
    expect(payments.sort()).toEqual(others.flatMap(paymentsOf).sort());
  });
}

describe("on SQLite", () => testCrowd(() => join(folder, "reins.db")));

describe.runIf(needs("Postgres", hasPostgres))("on Postgres", () => {
  let server: Postgres;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.stop());

  testCrowd(() => server.url);

  test("many runs end as usual, and pay once, though backends are terminated amid their commits", async () => {
    const store = openStore(server.url);
    const { start, payments } = await hostOn(store);
    await store.setValue({ key: "makes the tables", value: "" }, undefined);
    const psql = async (text) => (await execute("psql", ["--no-psqlrc", "-qAtc", text, server.url])).stdout;
    // A sequence is not rolled back, so each of these commits is cut short once.
    await psql(`CREATE SEQUENCE commits;
      CREATE FUNCTION terminate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF nextval('commits') IN (18, 45, 80) THEN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); END IF;
        RETURN NULL;
      END $$;
      CREATE TRIGGER terminate AFTER INSERT ON reins_commits FOR EACH ROW EXECUTE FUNCTION terminate()`);
    const ids = idsOf("terminated");
    expect(await Promise.all(ids.map(async (id) => (await start(id)).result()))).toMatchObject(ids.map(completed));
    expect(payments.sort()).toEqual(ids.flatMap(paymentsOf).sort());
    expect(Number(await psql("SELECT last_value FROM commits"))).toBeGreaterThan(80);
  });
});
