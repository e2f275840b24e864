import { writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { manifest } from "../support/host.ts";
import { asks, dyingAt, fileOf, quick, soon, world } from "./support.ts";

const hourly = (definition, rest = {}) => ({ cron: "0 * * * *", run: fileOf(definition), ...rest });
const times = (ids) => ids.map((id) => /T(\d{4})/.exec(id)[1]);
const lastOf = (host) => async () => (await host.triggers())[0].last;

test("three daemons start one run for a firing, and each knows the last and the next", async () => {
  const nightly = { cron: "0 3 * * *", timezone: "Europe/Berlin", run: fileOf(quick) };
  const { daemon, clock, ids } = world({ triggers: { nightly } });
  const [{ host }] = await Promise.all([daemon(), daemon(), daemon()]);
  expect(await host.triggers()).toEqual([
    { ...nightly, name: "nightly", kind: "cron", next: "2030-01-01T02:00:00.000Z" },
  ]);

  clock.advance("2h");
  await expect.poll(() => ids("completed"), soon).toHaveLength(1);
  const [runId, ...others] = await ids();
  expect(others).toEqual([]);
  expect((await host.get(runId)).attempts).toBe(1);
  await expect
    .poll(() => host.triggers(), soon)
    .toMatchObject([
      { last: { at: "2030-01-01T02:00:00.000Z", outcome: "started", runId }, next: "2030-01-02T02:00:00.000Z" },
    ]);
});

test.each([
  [undefined, ["0300"]],
  ["skip", []],
  ["all", ["0100", "0200", "0300"]],
])("with missed: %s, a daemon that was down fires %j", async (missed, expected) => {
  const { daemon, clock, ids } = world({ triggers: { hourly: hourly(quick, { missed }) } });
  await (await daemon()).stop();
  clock.advance("210m");

  const [{ host }] = await Promise.all([daemon(), daemon()]);
  await expect.poll(lastOf(host), soon).toMatchObject({ at: "2030-01-01T03:00:00.000Z" });
  expect(times(await ids())).toEqual(expected);
});

test.each([
  [undefined, ["0100"], ["0100"]],
  ["allow", ["0100", "0200"], ["0100", "0200"]],
  ["wait", ["0100"], ["0100", "0200"]],
])("with overlap: %s, a firing finds its last run waiting", async (overlap, meanwhile, afterwards) => {
  const { daemon, clock, ids } = world({ triggers: { hourly: hourly(asks, { overlap }) } });
  const { host } = await daemon();
  clock.advance("1h");
  await expect.poll(() => ids("suspended"), soon).toHaveLength(1);
  clock.advance("1h");
  if (overlap === "wait") await delay(400);
  else await expect.poll(lastOf(host), soon).toMatchObject({ at: "2030-01-01T02:00:00.000Z" });
  expect(times(await ids())).toEqual(meanwhile);

  await host.cancel((await ids())[0]);
  await expect.poll(lastOf(host), soon).toMatchObject({ at: "2030-01-01T02:00:00.000Z" });
  expect(times(await ids())).toEqual(afterwards);
});

test.each([
  ["the claim", (name) => name === "setValue"],
  ["the run", (name) => name === "create"],
  ["the claim's removal", (name, { value }) => name === "setValue" && value.includes("started")],
])("a daemon that dies before it writes %s loses no firing and repeats none, even with prune", async (_, isFatal) => {
  const { daemon, open, store, clock, ids } = world({ triggers: { hourly: hourly(quick) } });
  await (await daemon()).stop();
  const mortal = dyingAt(store, isFatal);
  await daemon({ store: mortal });
  clock.advance("1h");
  await expect.poll(() => mortal.isDead, soon).toBe(true);

  const completed = [];
  const onEvent = ({ type, runId }) => type === "run.completed" && completed.push(runId);
  const other = await open({ onEvent });
  for (const run of await other.recover()) await run.result();
  await other.prune({ olderThanMs: 0 });

  const { host } = await daemon({ onEvent });
  await expect.poll(lastOf(host), soon).toMatchObject({ outcome: "started" });
  await expect.poll(() => ids("running"), soon).toEqual([]);
  expect(times(completed)).toEqual(["0100"]);
  expect(await host.prune({ olderThanMs: 0 })).toEqual(completed);
});

test("a trigger whose file breaks says why, holds up no other, and fires once it is mended", async () => {
  const triggers = { broken: hourly(quick), sound: hourly(quick) };
  const { daemon, clock, ids, log } = world({ triggers });
  const { host } = await daemon();
  writeFileSync(triggers.broken.run, "{");
  clock.advance("1h");
  await expect.poll(() => ids("completed"), soon).toEqual([expect.stringMatching(/^sound\./)]);
  await expect
    .poll(lastOf(host), soon)
    .toMatchObject({ outcome: "failed", message: expect.stringContaining("agent.json") });
  expect(log.filter((line) => line.startsWith("Trigger broken")).length).toBeLessThan(5);

  writeFileSync(triggers.broken.run, JSON.stringify(quick));
  await expect.poll(() => ids("completed"), soon).toHaveLength(2);
});

test("a changed schedule has missed nothing", async () => {
  const { daemon, clock } = world();
  await (await daemon({ triggers: { daily: hourly(quick, { cron: "0 23 * * *" }) } })).stop();
  clock.advance("12h");
  const { host } = await daemon({ triggers: { daily: hourly(quick, { cron: "0 4 * * *" }) } });
  expect(await host.triggers()).toMatchObject([{ next: "2030-01-02T04:00:00.000Z", last: undefined }]);
});

test("two tenants' triggers of one name fire apart, and neither sees the other's", async () => {
  const { daemon, clock, ids } = world();
  const of = (tenant) => ({ triggers: { hourly: hourly(quick, { principal: { id: "cron", tenant } }) } });
  const [{ host }] = await Promise.all([daemon(of("a")), daemon(of("b"))]);
  clock.advance("1h");
  await expect.poll(() => ids("completed"), soon).toHaveLength(2);
  expect(await host.forTenant("b").runs()).toHaveLength(1);
  expect(await host.forTenant("a").triggers()).toHaveLength(1);
  expect(await host.forTenant("b").triggers()).toEqual([]);
});

test.each([
  [{ cron: "0 3 * *" }, "not a cron pattern"],
  [{ cron: "2031-01-01T00:00:00" }, "not a cron pattern"],
  [{ cron: "0 0 30 2 *" }, "never fires"],
  [{ cron: "0 3 * * *", timezone: "Berlin" }, 'no time zone "Berlin"'],
  [{}, "exactly one of cron and webhook"],
  [{ webhook: { scheme: "github", secretEnv: "S" }, overlap: "skip" }, "Only a trigger with `cron`"],
])("the host refuses the trigger %j", async (trigger, message) => {
  await expect(world().open({ triggers: { bad: { run: "a.yaml", ...trigger } } })).rejects.toThrow(message);
});

test("a daemon does not start with a trigger that could not run, and doctor says so", async () => {
  const needy = manifest(quick.steps, { variables: { repo: { type: "string", requiresOverride: true } } });
  const host = await world().open({ triggers: { needy: hourly(needy) } });
  await expect(host.daemon()).rejects.toThrow(/needy.*The variable "repo" needs a value/);
  expect(await host.doctor()).toContainEqual(expect.objectContaining({ name: "daemon", status: "missing" }));
});

test("a store without named values is refused by name", async () => {
  const { open, store } = world({ triggers: { hourly: hourly(quick) } });
  const host = await open({ store: { ...store, setValue: undefined } });
  await expect(host.daemon()).rejects.toThrow("`triggers` needs a store that keeps named values");
});

test("a firing that waits for the last run says so, for as long as it does", async () => {
  const { daemon, clock, ids } = world({ triggers: { hourly: hourly(asks, { overlap: "wait" }) } });
  const { host, stop } = await daemon();
  const waitsFor = async () => (await host.triggers())[0].waitsFor;
  clock.advance("1h");
  await expect.poll(() => ids("suspended"), soon).toHaveLength(1);
  await stop();
  expect(await waitsFor()).toBeUndefined();

  clock.advance("1h");
  const [runId] = await ids();
  expect(await waitsFor()).toBe(runId);
  await host.cancel(runId);
  expect(await waitsFor()).toBeUndefined();
});
