import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { defaultPolicy } from "@reins/core";
import { serve } from "@reins/server";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { manifest } from "../support/host.ts";
import { fileOf, secret, setEnvironment, signedByGitHub, soon, world } from "./support.ts";

const shows = (type) =>
  manifest([{ id: "show", type: "approval", prompt: "{{ event }}" }], { variables: { event: { type } } });

/** The examples in GitHub's "Validating webhook deliveries", and in the tests of Standard Webhooks' libraries. */
const gitHubExample = {
  headers: { "x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17" },
  body: "Hello, World!",
};
const standardKey = "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
const standardExample = {
  headers: {
    "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
    "webhook-timestamp": "1614265330",
    "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  },
  body: '{"test": 2432232314}',
};
const deliveryOf = ({ headers, body }, changed = {}) => ({
  headers: new Headers({ ...headers, ...changed }),
  body: Buffer.from(body),
});

async function hooked({ type = "object", maxPerMinute = undefined, ...config } = {}) {
  setEnvironment({ GITHUB_HOOK: secret, STANDARD_HOOK: `whsec_${standardKey}` });
  const run = fileOf(shows(type));
  const triggers = {
    github: { webhook: { scheme: "github", secretEnv: "GITHUB_HOOK", maxPerMinute }, run },
    standard: { webhook: { scheme: "standard", secretEnv: "STANDARD_HOOK" }, run },
  };
  const made = world({ triggers, ...config });
  const host = await made.open();
  async function shown() {
    for (const resumed of await host.recover()) await resumed.result();
    return (await host.approvals()).map(({ reason }) => reason);
  }
  return { ...made, host, run, shown };
}

const clockAt = (seconds) => ({ now: () => seconds * 1000, at: () => () => {} });

test("the published examples of both schemes start runs, and no change to one does", async () => {
  const { host, shown } = await hooked({ type: "string", clock: clockAt(1614265330) });
  const examples = { github: gitHubExample, standard: standardExample };
  for (const [name, example] of Object.entries(examples)) await host.receiveWebhook(name, deliveryOf(example));

  const changed = fc.asyncProperty(
    fc.constantFrom("github", "standard"),
    fc.nat(),
    fc.nat(),
    fc.boolean(),
    async (name, part, place, cuts) => {
      const parts = Object.entries({ ...examples[name].headers, body: examples[name].body });
      const [key, text] = parts[part % parts.length];
      const index = place % text.length;
      const rest = cuts ? "" : (text[index] === "0" ? "1" : "0") + text.slice(index + 1);
      const { body, ...headers } = { ...Object.fromEntries(parts), [key]: text.slice(0, index) + rest };
      await expect(host.receiveWebhook(name, deliveryOf({ headers, body }))).rejects.toMatchObject({
        code: "BAD_SIGNATURE",
      });
    },
  );
  await fc.assert(changed, { seed: 20, numRuns: 300 });
  expect((await shown()).toSorted()).toEqual([gitHubExample.body, standardExample.body]);
});

test.each([-301, 301])("a Standard Webhooks delivery that is %i s off is refused", async (offset) => {
  const { host } = await hooked({ clock: clockAt(1614265330 + offset) });
  await expect(host.receiveWebhook("standard", deliveryOf(standardExample))).rejects.toThrow("five minutes");
});

test("a Standard Webhooks retry, signed anew among other signatures, has the same run", async () => {
  const { host, ids } = await hooked({ clock: clockAt(1614265400) });
  const { id } = await host.receiveWebhook("standard", deliveryOf(standardExample));
  const signed = `${standardExample.headers["webhook-id"]}.1614265399.${standardExample.body}`;
  const signature = createHmac("sha256", Buffer.from(standardKey, "base64")).update(signed).digest("base64");
  const retry = { "webhook-timestamp": "1614265399", "webhook-signature": `v1a,AAAA v1,AAAA v1,${signature}` };
  expect(await host.receiveWebhook("standard", deliveryOf(standardExample, retry))).toEqual({ id });
  expect(await ids()).toEqual([id]);
});

test("a GitHub delivery starts one run: at once on two hosts, under a new delivery id, and after prune", async () => {
  const { host, open, ids } = await hooked();
  const send = (to, id) => to.receiveWebhook("github", signedByGitHub('{"n":1}', { "x-github-delivery": id }));
  const other = await open();
  const [first, second] = await Promise.all([send(host, "a"), send(other, "a")]);
  expect([second, await send(host, "b")]).toEqual([first, first]);
  expect(await ids()).toEqual([first.id]);

  await host.cancel(first.id);
  await host.prune({ olderThanMs: 0 });
  expect(await send(other, "c")).toEqual(first);
  expect(await ids()).toEqual([]);
});

test("a pruned delivery is remembered for 90 days, and then leaves nothing in the store", async () => {
  const { host, store, clock } = await hooked();
  await host.cancel((await host.receiveWebhook("github", signedByGitHub("{}"))).id);
  for (const [wait, remembered] of [
    ["0d", 1],
    ["89d", 1],
    ["1d", 0],
  ]) {
    clock.advance(wait);
    await host.prune({ olderThanMs: 0 });
    expect(await store.listValues({ prefix: "pruned-delivery/" })).toHaveLength(remembered);
  }
});

test("GitHub's ping starts nothing, its form is read, and long numbers and secrets are minded", async () => {
  const { host, shown } = await hooked();
  const ping = signedByGitHub('{"zen":"Keep it logically awesome.","hook_id":1}', { "x-github-event": "push" });
  expect(await host.receiveWebhook("github", ping)).toEqual({ ignored: "ping" });

  const payload = `{"title":"a+b & é","id":9007199254740993,"leak":"${secret}"}`;
  await host.receiveWebhook("github", signedByGitHub(String(new URLSearchParams({ payload }))));
  const [event, ...others] = await shown();
  expect(JSON.parse(event)).toMatchObject({ title: "a+b & é", id: "9007199254740993" });
  expect(event).not.toContain(secret);
  expect(others).toEqual([]);
});

test("the body is labelled untrusted", async () => {
  const { host, shown, run } = await hooked({ policy: { ...defaultPolicy, labels: {} } });
  const reads = [{ id: "read", type: "script", code: "return vars.event;" }];
  writeFileSync(run, JSON.stringify({ ...shows("object"), steps: reads }));
  const { id } = await host.receiveWebhook("github", signedByGitHub("{}"));
  await shown();
  const completed = (await Array.fromAsync(host.events(id))).find(({ type }) => type === "step.completed");
  expect(completed.labels).toMatchObject([{ label: "untrusted" }]);
});

test("the plan of a webhook's manifest takes the body as untrusted", async () => {
  const { host, run } = await hooked({
    policy: { ...defaultPolicy, labels: { private: ["read"], outbound: ["write"] } },
  });
  const steps = [
    { id: "record", type: "tool", tool: "read", input: { path: "a.txt" }, outputVariable: "record" },
    { id: "send", type: "tool", tool: "write", input: { path: "b.txt", content: "{{ event }}{{ record }}" } },
  ];
  const definition = { ...shows("object"), steps };
  writeFileSync(run, JSON.stringify(definition));
  expect((await host.plan(run)).warnings).toMatchObject([{ path: ["steps", 1] }]);
  expect((await host.plan(definition)).warnings).toEqual([]);
});

test("a tenant's view has no other's webhook", async () => {
  const { host } = await hooked();
  const received = host.forTenant("a").receiveWebhook("github", signedByGitHub("{}"));
  await expect(received).rejects.toMatchObject({ code: "TRIGGER_NOT_FOUND" });
});

async function served(config) {
  const made = await hooked(config);
  const errors = [];
  const server = await serve(made.host, { hooks: { port: 0 }, onError: ({ message }) => errors.push(message) });
  onTestFinished(server.close);
  const post = (delivery, url = `${server.hooksUrl}/hooks/github`) => fetch(url, { method: "POST", ...delivery });
  return { ...made, server, errors, post };
}

test("only new signed deliveries count against the rate", async () => {
  const { post, clock, ids } = await served({ maxPerMinute: 2 });
  const statusOf = async (delivery) => (await post(delivery)).status;
  for (let count = 0; count < 5; count++) {
    expect(await statusOf({ body: "not even JSON" })).toBe(401);
    expect(await statusOf(signedByGitHub('{"n":1}'))).toBe(202);
  }
  expect(await statusOf(signedByGitHub('{"n":2}'))).toBe(202);
  const refused = await post(signedByGitHub('{"n":3}'));
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "60"]);
  expect(await statusOf(signedByGitHub('{"n":1}'))).toBe(202);
  expect(await ids()).toHaveLength(2);

  clock.advance("1m");
  expect(await statusOf(signedByGitHub('{"n":3}'))).toBe(202);
});

test("a bad body is refused, and a broken trigger tells only the operator why", async () => {
  const { post, run, errors, ids, host } = await served();
  expect((await post(signedByGitHub("{"))).status).toBe(400);
  expect((await post(signedByGitHub(`${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`))).status).toBe(400);
  expect((await post(signedByGitHub(" ".repeat(1024 * 1024 + 1)))).status).toBe(413);

  writeFileSync(run, "{");
  const failed = await post(signedByGitHub("{}"));
  expect(failed.status).toBe(503);
  expect(await failed.text()).not.toContain("agent.json");
  expect(errors).toEqual([expect.stringContaining("agent.json")]);
  expect((await host.triggers())[0].last).toMatchObject({ outcome: "failed" });
  expect(await ids()).toEqual([]);
});

test("the hooks' own port takes any Host and serves nothing else, and the API lists the firing", async () => {
  const { server, post, daemon, ids } = await served();
  const authorized = { headers: { authorization: `Bearer ${server.token}` } };
  expect((await fetch(`${server.hooksUrl}/api/triggers`, authorized)).status).toBe(404);
  expect((await fetch(`${server.hooksUrl}/hooks/github`)).status).toBe(405);
  expect((await post(signedByGitHub("{}"), `${server.hooksUrl}/hooks/constructor`)).status).toBe(404);

  const { headers, body } = signedByGitHub("{}");
  const proxied = { method: "POST", headers: { ...Object.fromEntries(headers), host: "hooks.example.com" } };
  const response = await new Promise((resolve) =>
    request(`${server.hooksUrl}/hooks/github`, proxied, resolve).end(body),
  );
  expect(response.resume().statusCode).toBe(202);

  const { id } = await (await post(signedByGitHub("{}"), `${server.url}/hooks/github`)).json();
  const [listed] = await (await fetch(`${server.url}/api/triggers`, authorized)).json();
  expect(listed).toMatchObject({ name: "github", kind: "webhook", last: { outcome: "started", runId: id } });
  await daemon();
  await expect.poll(() => ids("suspended"), soon).toEqual([id]);
});
