import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { memoryStore } from "@reins/store-memory";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../../../tests/support/cli.ts";
import { ask, gate, manifestOf, messagesOf, served } from "./served.ts";

test("a manifest submitted by path runs, and its status, graph and result can be read", async () => {
  const steps = [
    { ...ask, prompt: "About {{ topic }}", outputVariable: "notes" },
    { id: "draft", type: "prompt", prompt: "{{ notes }}" },
  ];
  const files = { "agent.yaml": { ...manifestOf(...steps), variables: { topic: { type: "string" } } } };
  const { get, post } = await served({ files });

  const submitted = await post("runs", { manifest: "agent.yaml", variables: { topic: "tides" }, runId: "one" });

  expect(submitted).toMatchObject({ status: 201, body: { id: "one" } });
  expect((await get("runs/one/result")).body).toMatchObject({ status: "completed", output: "Hi there." });
  expect((await get("runs/one")).body).toMatchObject({ status: "completed", attempts: 1 });
  expect((await get("runs/one/graph")).body.steps).toMatchObject([{ after: [] }, { id: "draft", after: ["ask"] }]);
  expect((await get("runs?status=completed,failed")).body).toMatchObject([{ id: "one" }]);
  expect((await get("runs?status=running")).body).toEqual([]);
  expect((await post("runs", { manifest: manifestOf(ask), runId: "one" })).status).toBe(409);
});

test("an Expert takes a question, as the server's principal and never the request's", async () => {
  const hostOptions = { experts: [{ key: "helper", instruction: "Help." }] };
  const { get, post } = await served({ hostOptions, principal: { id: "web", tenant: "acme" } });

  const { body } = await post("runs", { expert: "helper", query: "Hello" });
  const posing = await post("runs", { expert: "helper", query: "Hello", principal: { id: "root" } });

  expect((await get(`runs/${body.id}`)).body.tenant).toBe("acme");
  expect(posing).toMatchObject({ status: 400, body: { error: { message: expect.stringContaining("principal") } } });
});

test("a request can name no file outside the project folder", async () => {
  const outside = project({ "agent.yaml": manifestOf(ask), "expert.yaml": { key: "e", instruction: "Help." } });
  const { root, host, post } = await served({ files: { "inside.yaml": manifestOf(ask) } });
  symlinkSync(outside, join(root, "link"));
  const sub = (manifestRef) => ({ id: "sub", type: "sub-run", manifestRef });
  const loop = { id: "each", type: "loop", loop: { maxIterations: 1 }, steps: [sub(join(outside, "agent.yaml"))] };

  for (const body of [
    { manifest: join(outside, "agent.yaml") },
    { manifest: relative(root, join(outside, "agent.yaml")) },
    { manifest: "link/agent.yaml" },
    { manifest: manifestOf(loop) },
    { manifest: manifestOf({ id: "sub", type: "sub-run", manifest: manifestOf(sub("link/agent.yaml")) }) },
    { manifest: manifestOf({ ...ask, expert: join(outside, "expert.yaml") }) },
    { expert: join(outside, "expert.yaml"), query: "Hello" },
  ]) {
    expect((await post("runs", body)).body.error.message).toContain("inside the project folder");
  }
  expect(await host.runs()).toEqual([]);
  expect((await post("runs", { manifest: manifestOf(sub("inside.yaml")) })).status).toBe(201);
});

test("bad requests get a status and a message that names the cause", async () => {
  const { get, post } = await served();

  for (const [reply, status, words] of [
    [await post("runs"), 400, "manifest"],
    [await post("runs", { manifest: manifestOf({ id: "a", type: "promt" }) }), 400, "prompt"],
    [await get("runs?limit=lots"), 400, "limit"],
    [await get("runs?status=done"), 400, "status"],
    [await get("runs/%E0"), 400, "percent"],
    [await get("runs/nope/events"), 404, "nope"],
    [await get("runs/nope/result"), 404, "nope"],
    [await post("approvals/nope.1/approve"), 404, "nope.1"],
    [await get("runs/nope/cancel"), 405, "POST"],
  ]) {
    expect(reply).toMatchObject({ status, body: { error: { message: expect.stringContaining(words) } } });
  }
});

test("an option in the query of a POST is refused, and the request does nothing", async () => {
  const { host, post } = await served();
  const body = { manifest: manifestOf(gate), runId: "one" };
  const refusal = (key) => ({ status: 400, body: { error: { hint: `Send "${key}" in the JSON body.` } } });

  expect(await post("runs?dryRun=true", body)).toMatchObject(refusal("dryRun"));
  expect(await host.runs()).toEqual([]);

  expect((await post("runs?trace=1", body)).status).toBe(201);
  expect(await post("runs/one/undo?dry_run=true")).toMatchObject(refusal("dryRun"));
  expect(await post("runs/one/apply?branch=work")).toMatchObject(refusal("branch"));
  expect(await post("runs/one/resume?inDoubt=skip")).toMatchObject(refusal("inDoubt"));
});

test("a hint fits a request: it offers no empty list of keys, and says where a variable goes", async () => {
  const { get, post } = await served();
  const manifest = { ...manifestOf({ ...ask, prompt: "{{ topic }}" }), variables: { topic: { type: "string" } } };

  expect((await get("grants?all=1")).body.error.problems).toMatchObject([{ hint: "Remove it." }]);
  expect((await post("runs", { manifest })).body.error.message).toContain("in `variables`");
  expect((await post("runs", { manifest, variables: { topic: "tides" } })).status).toBe(201);
});

test("events resume from Last-Event-ID, with none lost or repeated", async () => {
  const { host, send } = await served();
  const run = await host.run(manifestOf(ask));
  await run.result();
  const recorded = await Array.fromAsync(host.events(run.id));

  const response = await send(`runs/${run.id}/events?after=1`, { headers: { "last-event-id": "3" } });

  expect(await Array.fromAsync(messagesOf(response))).toEqual([
    ...recorded.slice(3).map((data) => ({ id: String(data.seq), data })),
    { event: "end", data: {} },
  ]);
});

test("live text comes between its model call's start and end, and has no id", async () => {
  const reply = Promise.withResolvers();
  const { host, send } = await served({ script: () => reply.promise });
  const run = await host.run(manifestOf(ask));
  const seen = [];

  for await (const { id, data } of messagesOf(await send(`runs/${run.id}/events`))) {
    if (data.type === "model.started") reply.resolve("Hi there.");
    if (/^(model|text)/.test(data.type)) seen.push(id ? data.type : data.text);
  }

  expect([seen[0], seen.slice(1, -1).join(""), seen.at(-1)]).toEqual(["model.started", "Hi there.", "model.completed"]);
});

test("the server reads no further ahead than a slow client takes", async () => {
  const { host, send } = await served({ script: ["x".repeat(500_000)] });
  const run = await host.run(manifestOf(...Array.from({ length: 60 }, (_, at) => ({ ...ask, id: `s${at}` }))));
  await run.result();
  const events = host.events;
  let taken = 0;
  host.events = async function* (...args) {
    for await (const event of events(...args)) {
      taken++;
      yield event;
    }
  };

  const response = await send(`runs/${run.id}/events`);
  for (let before = -1; before !== taken; await delay(400)) before = taken;
  const unread = taken;
  await response.body.pipeTo(new WritableStream());

  expect(unread).toBeLessThan(taken / 2);
});

test("large values are cut on request, and the whole event can still be fetched", async () => {
  const { host, send, get } = await served({ script: ["x".repeat(100_000)] });
  const run = await host.run(manifestOf(ask));
  await run.result();

  const messages = await Array.fromAsync(messagesOf(await send(`runs/${run.id}/events?clip=1000`)));
  const reply = messages.find(({ data }) => data.type === "model.completed").data;

  expect(JSON.stringify(messages).length).toBeLessThan(8000);
  expect(reply).toMatchObject({ clipped: true, message: { role: "assistant", content: [{ type: "text" }] } });
  expect((await get(`runs/${run.id}/events/${reply.seq}`)).body.message.content[0].text).toHaveLength(100_000);
});

test("an answer lets a suspended run go on, is recorded with who gave it, and stands", async () => {
  const { host, get, post } = await served({ by: "ada" });
  const { id } = (await post("runs", { manifest: manifestOf(gate, ask) })).body;
  expect((await get(`runs/${id}/result`)).body).toMatchObject({ status: "suspended", reason: "approval" });
  const [approval] = (await get("approvals")).body;

  await post(`approvals/${approval.id}/approve`, { note: "Fine." });

  expect((await get(`runs/${id}/result`)).body.status).toBe("completed");
  expect((await post(`approvals/${approval.id}/deny`)).status).toBe(409);
  expect(await Array.fromAsync(host.events(id))).toContainEqual(
    expect.objectContaining({ type: "approval.resolved", by: "ada", note: "Fine." }),
  );
});

test("an answer that comes while the run is recording its suspension is still taken up", async () => {
  const store = memoryStore();
  const suspending = Promise.withResolvers();
  const answered = Promise.withResolvers();
  async function append(lease, commit) {
    if (commit.state?.status === "suspended") {
      suspending.resolve();
      await answered.promise;
    }
    return store.append(lease, commit);
  }
  const { get, post, send } = await served({ hostOptions: { store: { ...store, append } } });
  const { id } = (await post("runs", { manifest: manifestOf(gate, ask) })).body;
  const stream = await send(`runs/${id}/events`);
  await suspending.promise;

  await post(`approvals/${(await get("approvals")).body[0].id}/approve`);
  answered.resolve();

  const types = (await Array.fromAsync(messagesOf(stream))).map(({ data }) => data.type);
  expect(types.filter((type) => type?.startsWith("run."))).toEqual(
    ["started", "suspended", "resumed", "completed"].map((type) => `run.${type}`),
  );
});

test("many answers at once all take effect, each once", async () => {
  const { host, get, post } = await served();
  const loop = { id: "each", type: "loop", loop: { source: "items", concurrency: 8 }, steps: [gate, ask] };
  const manifest = { ...manifestOf(loop), variables: { items: [1, 2, 3, 4, 5, 6, 7, 8] } };
  const { id } = (await post("runs", { manifest })).body;
  const { approvals } = (await get(`runs/${id}/result`)).body;

  await Promise.all(
    approvals.map((approval, at) => delay(at * 3).then(() => post(`approvals/${approval.id}/approve`))),
  );

  expect((await get(`runs/${id}/result`)).body.status).toBe("completed");
  expect((await Array.fromAsync(host.events(id))).filter(({ type }) => type === "model.completed")).toHaveLength(8);
});

test("a failed run can be resumed, and a running one cancelled", async () => {
  const script = vi.fn().mockReturnValueOnce({ status: 400 }).mockReturnValue({ delayMs: 60_000 });
  const { get, post } = await served({ script });
  const { id } = (await post("runs", { manifest: manifestOf(ask) })).body;
  expect((await get(`runs/${id}/result`)).body.status).toBe("failed");

  expect((await post(`runs/${id}/resume`)).status).toBe(202);
  await vi.waitFor(() => expect(script).toHaveBeenCalledTimes(2), 20_000);
  expect(await get(`runs/${id}/result?wait=0`)).toMatchObject({ status: 202, body: { status: "running" } });
  expect((await post(`runs/${id}/resume`)).body.error.code).toBe("RUN_BUSY");
  await post(`runs/${id}/cancel`);

  expect((await get(`runs/${id}/result`)).body.status).toBe("cancelled");
});

test("an artifact that holds a script is served as an attachment that cannot run", async () => {
  const { host, get, send } = await served({ hostOptions: { sandbox: "none" } });
  const code = `echo '<script>1</script>' > "$AGENT_OUTPUT_DIRECTORY/page.html"`;
  const run = await host.run(manifestOf({ id: "make", type: "code", language: "bash", code }));
  await run.result();
  expect((await get(`runs/${run.id}/artifacts`)).body).toMatchObject([{ name: "page.html" }]);

  const response = await send(`runs/${run.id}/artifacts/page.html`);

  expect(await response.text()).toBe("<script>1</script>\n");
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": 'attachment; filename="page.html"',
    "content-security-policy": expect.stringContaining("sandbox"),
    "x-content-type-options": "nosniff",
  });
});

test("an approval can be looked up while it waits, once it is answered, and after it is withdrawn", async () => {
  const { host, get } = await served();
  const run = await host.run(manifestOf(gate, { ...gate, id: "second" }));
  const [first] = (await run.result()).approvals;
  const lookUp = async ({ id }) => (await get(`approvals/${id}`)).body;
  expect(await lookUp(first)).toEqual({ ...first, status: "open" });

  await host.approve(first.id, { by: "bob", note: "Fine." });
  const answer = { approved: true, by: "bob", note: "Fine.", respondedAt: expect.any(String) };
  expect(await lookUp(first)).toEqual({ ...first, status: "answered", answer });
  expect((await host.get(run.id)).keptAnswers).toEqual([{ ...answer, approval: first }]);

  const [second] = (await (await host.resume(run.id)).result()).approvals;
  expect(await lookUp(first)).toEqual({ ...first, status: "answered", answer });
  expect(await host.get(run.id)).not.toHaveProperty("keptAnswers");

  await host.cancel(run.id);
  expect(await lookUp(second)).toEqual({ ...second, status: "withdrawn" });
  expect((await get(`approvals/${run.id}.none`)).status).toBe(404);
  expect((await get("approvals/none")).status).toBe(404);
});

test("an answer of always gives a grant, resumes the runs that it covers, and can be taken back", async () => {
  vi.stubEnv("XDG_STATE_HOME", project());
  onTestFinished(() => void vi.unstubAllEnvs());
  const { get, post } = await served({ by: "ada" });
  async function write(path) {
    const step = { id: "write", type: "tool", tool: "write", input: { path, content: "x" } };
    const { id } = (await post("runs", { manifest: manifestOf(step) })).body;
    return (await get(`runs/${id}/result`)).body;
  }
  const [first, second] = [await write("a"), await write("b")];
  const path = `approvals/${first.approvals[0].id}`;

  expect((await post(`${path}/deny`, { always: true })).status).toBe(400);
  expect((await post(`${path}/approve`, { always: true, prefix: "a" })).status).toBe(400);
  const { grant, covered } = (await post(`${path}/approve`, { always: true })).body;
  expect(covered).toEqual(second.approvals);
  expect((await get(`runs/${second.runId}/result`)).body.status).toBe("completed");
  expect((await get("grants")).body).toMatchObject([{ id: grant.id, by: "ada", scope: { type: "files" } }]);

  expect(await post(`grants/${grant.id}/revoke`)).toEqual({ status: 200, body: grant });
  expect((await post(`grants/${grant.id}/revoke`)).status).toBe(404);
  expect((await write("c")).status).toBe("suspended");
});

test("a conversation takes an image, a message and a follow-up, and is read as one thread", async () => {
  const hostOptions = { experts: [{ key: "helper", instruction: "Help." }] };
  const { get, post } = await served({ hostOptions });
  await post("runs", { manifest: manifestOf(ask, gate), runId: "one" });
  await get("runs/one/result");

  const sent = await post("runs/one/messages", { message: "Be brief.", id: "m" });
  const query = [{ type: "image", mediaType: "image/png", data: "AAAA" }];
  await post("runs", { expert: "helper", query, continue: "one", runId: "two" });
  await get("runs/two/result");

  expect(sent).toMatchObject({ status: 202, body: { runId: "one", id: "m" } });
  expect((await post("runs/two/messages", { message: "Late." })).status).toBe(409);
  expect((await get("runs/one/conversation")).body.latest).toBe("two");
  const messages = [{ content: [{ text: "Be brief." }] }, { content: query }, { role: "assistant" }];
  expect((await get("runs/two/conversation")).body.runs).toMatchObject([{ status: "cancelled" }, { messages }]);
});

test("what is used of each quota can be read", async () => {
  const quotas = [{ per: "tenant", period: "3650d", maxTotalTokens: 100_000 }];
  const script = [{ text: "Hi.", usage: { inputTokens: 3, outputTokens: 4 } }];
  const { get, host } = await served({ script, hostOptions: { quotas } });
  await (await host.forTenant("acme").run(manifestOf(ask))).result();

  expect((await get("quotas")).body).toMatchObject([{ per: "tenant", tenant: "acme", used: { totalTokens: 7 } }]);
  expect((await get("quotas?tenant=other")).status).toBe(400);
});
