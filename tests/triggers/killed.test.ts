// The example process, through the built command, while its daemons and workers get kill -9.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { createHost, openHost } from "@reins/host";
import { testClock } from "@reins/testkit";
import { expect, onTestFinished, test } from "vitest";
import { announce } from "../../examples/unpaid-order/shop.ts";
import { seeded } from "../support/choices.ts";
import { project, repository, start } from "../support/cli.ts";
import { startReceiver } from "../support/host.ts";
import { freePort, hasPostgres, needs, startPostgres } from "../support/services.ts";
import { hasTemporal, startTemporal } from "../support/temporal.ts";
import { quick } from "./support.ts";

const secret = `whsec_${Buffer.from("the shop's own signing secret").toString("base64")}`;
const eventually = { timeout: 100_000, interval: 250 };
const lives = 3;

const expected = {
  outputs: [
    "Order 1 is dropped: nobody answered.",
    "Order 2 is paid: ship it.",
    "Order 3 is dropped: nobody answered.",
    "Order 4 is paid: ship it.",
  ],
  runs: [...Array(3).fill("tick"), ...Array(4).fill("unpaid-order")],
  mails: ["Order 1 is still unpaid.", "Order 3 is still unpaid."],
  notifications: [...Array(2).fill("approval.requested"), ...Array(4).fill("run.completed")],
};

function threeFiringsAfter(now) {
  const first = new Date(Math.ceil((now + 1000) / 3000) * 3000);
  const second = first.getUTCSeconds();
  return `${second}-${second + 2} ${first.getUTCMinutes()} ${first.getUTCHours()} * * *`;
}

/** `commands` each keep one process going. It is killed a seeded time after it has come up, several times over. */
async function outcomeOn(settings, commands, ports) {
  const { url, requests, webhooks } = await startReceiver(() => delay(100));
  const ordered = (patience) => ({
    webhook: { scheme: "standard", secretEnv: "SHOP_SECRET" },
    run: "agent.yaml",
    variables: { patience, mailer: `${url}/mail` },
  });
  const now = Date.now();
  const tick = { cron: threeFiringsAfter(now), run: "tick.yaml", missed: "all", overlap: "allow" };
  const cwd = project({
    "agent.yaml": readFileSync(join(repository, "examples/unpaid-order/agent.yaml")),
    "tick.yaml": quick,
    "reins.config.yaml": {
      ...settings,
      webhooks,
      limits: { maxSleepMs: 0 },
      triggers: { hasty: ordered("1s"), patient: ordered("1h"), tick },
      notify: [{ on: ["approval.requested", "run.completed"], url: `${url}/chat` }],
    },
  });
  // A schedule counts from when a daemon first sees it, which must not depend on how fast the processes start.
  const earlier = await createHost({
    store: settings.store ?? `sqlite:${join(cwd, ".reins/reins.db")}`,
    clock: testClock(now),
    triggers: { tick: { ...tick, run: join(cwd, tick.run) } },
  });
  await earlier.daemon();
  await earlier.close();

  const host = await openHost({ cwd });
  onTestFinished(() => host.close());

  const processes = [];
  async function keepKilling(args, seed) {
    const { below } = seeded(seed + 20);
    const lifetimes = Array.from({ length: lives - 1 }, () => below(400));
    for (const lifetime of [...lifetimes, undefined]) {
      const started = start(args, { cwd, env: { SHOP_SECRET: secret } });
      processes.push(started);
      await started.waitFor(({ stderr }) => stderr.includes("Serving"));
      if (lifetime === undefined) return;
      // Best killed with a run in hand, which it does not always get.
      await Promise.race([started.waitFor(({ stderr }) => stderr.includes(": taken.")), delay(1500)]);
      await delay(lifetime);
      started.child.kill("SIGKILL");
      await started.result;
    }
  }

  /** As a sender does, until it is answered. */
  async function deliver(order) {
    const trigger = order % 2 === 1 ? "hasty" : "patient";
    for (let tries = order; ; tries++) {
      const address = `http://127.0.0.1:${ports[tries % ports.length]}/hooks/${trigger}`;
      const receipt = await announce(address, secret, String(order))
        .then((response) => response.json())
        .catch(() => delay(50));
      if (receipt) return receipt.id ?? expect.fail(JSON.stringify(receipt));
    }
  }

  async function shop() {
    const ids = [];
    for (const order of [1, 2, 3, 4]) {
      const id = await deliver(order);
      ids.push(id);
      await delay(400);
      expect(await deliver(order)).toBe(id);
      if (order % 2 === 0) await host.signal(id, "payment", { cents: 500 });
    }
    return ids;
  }

  const [ids] = await Promise.all([shop(), ...commands.map(keepKilling)]);
  const byKey = (path) => [
    ...new Map(requests.filter((each) => each.url === path).map(({ key, body }) => [key, body])).values(),
  ];
  const notifications = () => byKey("/chat").filter(({ runId }) => ids.includes(runId));
  const statuses = async () => (await host.runs()).map(({ status }) => status);
  await expect.poll(statuses, eventually).toEqual(Array(expected.runs.length).fill("completed"));
  await expect.poll(() => notifications().length, eventually).toBeGreaterThanOrEqual(expected.notifications.length);
  for (const { child } of processes) child.kill("SIGKILL");
  await Promise.all(processes.map(({ result }) => result));

  return {
    outputs: await Promise.all(ids.map(async (id) => (await host.get(id)).output)),
    runs: (await host.runs()).map(({ name }) => name).toSorted(),
    mails: byKey("/mail")
      .map(({ text }) => text)
      .toSorted(),
    notifications: notifications()
      .map(({ type }) => type)
      .toSorted(),
  };
}

const daemonOn = (port) => ["daemon", "--hooks-port", String(port)];

test("on SQLite with two daemons", { timeout: 180_000 }, async () => {
  const ports = await Promise.all([freePort(), freePort()]);
  expect(await outcomeOn({}, ports.map(daemonOn), ports)).toEqual(expected);
});

const lacksServices = !needs("Postgres", hasPostgres) || !needs("Temporal", hasTemporal);

test.skipIf(lacksServices)(
  "on Temporal and Postgres, with a daemon and two workers",
  { timeout: 180_000 },
  async () => {
    const [postgres, temporal, port] = await Promise.all([startPostgres(), startTemporal(), freePort()]);
    onTestFinished(async () => void (await Promise.all([postgres.stop(), temporal.stop()])));
    const compute = { type: "temporal", address: temporal.address, heartbeatTimeout: "2s", sweepEvery: "1s" };
    const commands = [daemonOn(port), ["worker"], ["worker"]];
    expect(await outcomeOn({ store: postgres.url, compute }, commands, [port])).toEqual(expected);
  },
);
