import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { repository } from "../support/cli.ts";
import { testHost } from "../support/host.ts";
import { attempt, guarded, script } from "./shop.ts";

const actions = [
  { name: "orders.who", kind: "read", run: (_, { principal }) => principal },
  { name: "orders.tag", kind: "write", run: () => "tagged" },
  { name: "orders.refund", kind: "write", irreversible: true, run: () => "refunded" },
];
const setUp = (options = {}) => testHost(undefined, { policy: guarded, actions, ...options });
const codeOf = (work) =>
  work.then(
    () => "no error",
    ({ code }) => code,
  );

test("under forTenant, another tenant's runs, events and approvals do not exist", async () => {
  const { host } = await setUp();
  const acme = host.forTenant("acme");
  const globex = host.forTenant("globex");
  const { runId, approvals } = await (
    await acme.run(script(`${attempt} return attempt(sdk.orders.refund())`))
  ).result();
  const [{ id }] = approvals;

  const byId = ["get", "resume", "cancel", "approvals", "trace", "artifacts"].map((name) => globex[name](runId));
  const streams = ["events", "export"].map((name) => Array.fromAsync(globex[name](runId)));
  expect(new Set(await Promise.all([...byId, ...streams].map(codeOf)))).toEqual(new Set(["RUN_NOT_FOUND"]));
  expect(await codeOf(globex.runExpert({ key: "a", instruction: "A." }, "Hi", { continue: runId }))).toBe(
    "RUN_NOT_FOUND",
  );
  expect(await codeOf(globex.approve(id))).toBe("APPROVAL_NOT_FOUND");
  expect([await globex.runs(), await globex.approvals()]).toEqual([[], []]);

  await acme.approve(id);
  expect([await codeOf(globex.deny(id)), await globex.recover()]).toEqual(["APPROVAL_NOT_FOUND", []]);
  await globex.close();
  expect(await (await acme.recover())[0].result()).toMatchObject({ output: "refunded" });
  expect(await globex.prune({ olderThanMs: 0 })).toEqual([]);
  expect(await host.runs()).toMatchObject([{ id: runId, tenant: "acme" }]);
});

test("a tenant's view cannot act as another tenant", async () => {
  const acme = (await setUp()).host.forTenant("acme");
  const principal = { id: "eve", tenant: "globex" };
  expect(await codeOf(acme.run(script("return 1"), { principal }))).toBe("INVALID_INPUT");
  expect(await codeOf(acme.openRun({ principal }))).toBe("INVALID_INPUT");
  expect(() => acme.forTenant("globex")).toThrow(/cannot leave/);
});

test("each run has its own principal and envelope", async () => {
  const { host } = await setUp({ envelope: ({ attributes }) => ({ blastRadius: attributes.seats }) });
  const outputFor = async (tenant, seats) => {
    const code = `${attempt} return [await sdk.orders.who(), await attempt(sdk.orders.tag()), await attempt(sdk.orders.tag())]`;
    const principal = { id: "agent", actsFor: "ada", attributes: { seats } };
    return (await (await host.forTenant(tenant).run(script(code), { principal })).result()).output;
  };
  expect(await Promise.all([outputFor("acme", 1), outputFor("globex", 2)])).toMatchObject([
    [{ tenant: "acme", actsFor: "ada" }, "tagged", "DENIED"],
    [{ tenant: "globex" }, "tagged", "tagged"],
  ]);
});

test("an open run can be opened again only by its own principal, and only while it is not over", async () => {
  const { host, run } = await setUp();
  const options = { runId: "desk", principal: { id: "ada" } };
  const open = await host.forTenant("acme").openRun(options);
  expect(await open.close()).toMatchObject({ status: "suspended", reason: "client" });
  expect(await codeOf(open.call("orders.tag"))).toBe("RUN_CLOSED");
  expect(await codeOf(host.forTenant("globex").openRun(options))).toBe("RUN_EXISTS");
  expect(await codeOf(host.forTenant("acme").openRun({ ...options, principal: { id: "eve" } }))).toBe("RUN_EXISTS");
  expect(await codeOf(host.openRun({ runId: (await run(script("return 1"))).runId }))).toBe("RUN_EXISTS");
  await host.cancel("desk");
  expect(await codeOf(host.forTenant("acme").openRun(options))).toBe("RUN_FINISHED");
});

test("closing an open run lets its write finish, cuts its read short, and keeps what waits for approval", async () => {
  const finished = Promise.withResolvers();
  const slow = vi.fn(() => finished.promise);
  const hang = vi.fn(() => new Promise(() => {}));
  const { host } = await setUp({
    actions: [...actions, { name: "slow", kind: "write", run: slow }, { name: "hang", kind: "read", run: hang }],
  });
  const open = await host.openRun();
  const write = open.call("slow");
  const read = codeOf(open.call("hang"));
  await expect.poll(() => slow.mock.calls.length + hang.mock.calls.length).toBe(2);
  const closed = open.close();
  finished.resolve("done");
  expect([await write, await read, (await closed).status]).toEqual([{ output: "done" }, "RUN_CLOSED", "completed"]);

  const other = await host.openRun();
  const { approvals } = await other.call("orders.refund");
  await host.approve(approvals[0].id);
  expect([(await other.close()).status, await host.recover()]).toEqual(["suspended", []]);
  expect(await (await host.openRun({ runId: other.id })).call("orders__refund")).toEqual({ output: "refunded" });
});

test("defineAction infers its types, and the example and a host accept such Actions", { timeout: 180_000 }, () => {
  const tsc = join(repository, "node_modules/.bin/tsc");
  const { stdout, status } = spawnSync(tsc, ["-p", join(import.meta.dirname, "types")], { encoding: "utf8" });
  expect([stdout, status]).toEqual(["", 0]);
});
