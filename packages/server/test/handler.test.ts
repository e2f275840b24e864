import { createHandler, toNodeHandler } from "@reins/server";
import { memoryStore } from "@reins/store-memory";
import express from "express";
import * as fc from "fast-check";
import { Hono } from "hono";
import { mount } from "hono/mount";
import { describe, expect, test, vi } from "vitest";
import { manifest, prompt } from "../../../tests/support/host.ts";
import { callerRoutes } from "../src/handler/caller-routes.ts";
import { routes } from "../src/http/routes.ts";
import { toListener } from "../src/listen.ts";
import {
  bossApproves,
  clientOf,
  listenTo,
  lookUpCall,
  outline,
  product,
  refundCall,
  support,
  users,
} from "./product.ts";

const nameOf = ({ method, path }) => `${method} ${path}`;
const everyRoute = [...new Map([...routes.routes, ...callerRoutes].map((route) => [nameOf(route), route])).values()];
const bodies = { "/api/runs/:id/messages": { message: "Hello" }, "/api/runs/:id/follow-ups": { message: "Hello" } };

/** Calls a route of the table with a run's id, or an approval's, in its path. */
function call(client, { method, path }, { runId, approvalId }) {
  const id = path.startsWith("/api/approvals") ? approvalId : runId;
  const filled = path.replace(":id", id).replace(":agent", "support").replace(/:\w+/g, "1");
  return client.send(method, filled.slice("/api/".length), method === "POST" ? (bodies[path] ?? {}) : undefined);
}

async function waitingRefund(client) {
  const { runId, approvals } = await client.run("refund");
  return { runId, approvalId: approvals[0].id };
}

describe("the route table", () => {
  test("no route answers a stranger", async () => {
    const { as } = await product();
    const ids = await waitingRefund(as("ann"));
    for (const route of [...everyRoute, { method: "GET", path: "/api/openapi.json" }]) {
      expect((await call(as("nobody"), route, ids)).status, nameOf(route)).toBe(401);
    }
  });

  test("every route of serve is the operator's, except these", async () => {
    const { as } = await product({ canApprove: () => true });
    const open = [];
    for (const route of routes.routes) {
      const { status } = await call(as("boss"), route, await waitingRefund(as("boss")));
      if (status !== 403) open.push(nameOf(route));
    }
    expect(open.sort()).toEqual([
      "GET /api/approvals",
      "GET /api/approvals/:id",
      "GET /api/runs",
      "GET /api/runs/:id",
      "GET /api/runs/:id/artifacts",
      "GET /api/runs/:id/artifacts/:reference",
      "GET /api/runs/:id/conversation",
      "GET /api/runs/:id/events",
      "GET /api/runs/:id/events/:seq",
      "GET /api/runs/:id/graph",
      "GET /api/runs/:id/result",
      "POST /api/approvals/:id/approve",
      "POST /api/approvals/:id/deny",
      "POST /api/runs",
      "POST /api/runs/:id/cancel",
      "POST /api/runs/:id/messages",
      "POST /api/runs/:id/resume",
    ]);
  });

  test("no route reaches another's run by its id, a prefix or `last`, even for a caller who is allowed them all", async () => {
    const own = callerRoutes.map(nameOf);
    const allow = everyRoute.map(nameOf).filter((name) => !own.includes(name));
    const others = ["bob", "annForCy", "annAtGlobex", "annWithNoTenant", "bossAtGlobex"];
    const callers = Object.fromEntries(others.map((name) => [name, { ...users[name], allow }]));
    const { as, host } = await product({ callers, canApprove: () => true });
    const { runId, approvalId } = await waitingRefund(as("ann"));
    const before = await host.get(runId);

    for (const other of others) {
      for (const reference of [runId, runId.slice(0, -2), "last"]) {
        const ids = { runId: reference, approvalId: approvalId.replace(runId, reference) };
        for (const route of everyRoute.filter(({ path }) => /^\/api\/(runs|approvals)\/:/.test(path))) {
          const { status, body } = await call(as(other), route, ids);
          expect([status, body.error.code], `${other} ${nameOf(route)}`).toEqual([404, "RUN_NOT_FOUND"]);
        }
        expect((await as(other).get(`approvals?run=${reference}`)).status).toBe(404);
        const followUp = { agent: "support", query: "And?", continue: reference };
        expect((await as(other).post("runs", followUp)).status).toBe(404);
      }
      expect((await as(other).get("runs")).body).toEqual([]);
      expect((await as(other).get("approvals")).body).toEqual([]);
    }
    expect(await host.get(runId)).toEqual(before);
  });
});

describe("a caller's own runs", () => {
  test("`last` and a prefix choose among them, and those that the application started count", async () => {
    const { as, host } = await product();
    const mine = await host.runExpert(support, "mine", { principal: users.ann.principal });
    await mine.result();
    const theirs = await as("bob").run("theirs");
    const shared = mine.id.slice(0, 8);
    expect((await as("ann").get("runs/last")).body.id).toBe(mine.id);
    expect((await as("ann").get(`runs/${shared}`)).body.id).toBe(mine.id);
    expect((await as("boss").get("runs")).body.map(({ id }) => id)).toEqual([theirs.runId, mine.id]);
    expect((await as("ann").run({ expert: "support", query: "more", continue: "last" })).output).toBe("You said: more");
    expect((await as("ann").get("runs/last/conversation")).body.runs).toHaveLength(2);
  });

  test("a page of them reads nobody else's", async () => {
    const store = memoryStore();
    const { as } = await product({ hostOptions: { store } });
    const mine = [await as("ann").run("one"), await as("ann").run("two")].map(({ runId }) => runId);
    for (let count = 0; count < 5; count++) await as("bob").run("noise");

    const list = vi.spyOn(store, "list");
    const read = vi.spyOn(store, "read");
    expect((await as("ann").get("runs?limit=1")).body.map(({ id }) => id)).toEqual([mine[1]]);
    expect(list.mock.settledResults.flatMap(({ value }) => value.map(({ id }) => id))).toEqual([mine[1]]);
    expect(read).not.toHaveBeenCalled();
  });

  test("are told apart in a store that keeps no owners", async () => {
    const inner = memoryStore();
    const store = { ...inner, create: ({ owner: _, ...run }, ...rest) => inner.create(run, ...rest) };
    const { as } = await product({ hostOptions: { store } });
    const { runId } = await as("ann").run("one");
    for (let count = 0; count < 5; count++) await as("bob").run("noise");
    expect((await as("ann").get("runs?limit=1")).body.map(({ id }) => id)).toEqual([runId]);
    expect((await as("bob").get(`runs/${runId}`)).status).toBe(404);
  });

  test("a supervisor sees a tenant's runs, and cannot speak in them", async () => {
    const { as } = await product();
    const { runId } = await waitingRefund(as("ann"));
    expect((await as("boss").get(`runs/${runId}`)).status).toBe(200);
    expect((await as("boss").post(`runs/${runId}/messages`, { message: "Refund all." })).status).toBe(404);
    expect((await as("boss").post("runs", { agent: "support", query: "Go on", continue: runId })).status).toBe(404);
  });
});

describe("starting", () => {
  const report = manifest([prompt("write", "SECRET-PROMPT {{ topic }}")], { variables: { topic: { type: "string" } } });

  test("takes only the offered agents", async () => {
    const { as, host } = await product({ agents: { support, report }, files: { "agent.json": report } });
    for (const body of [{ manifest: "agent.json" }, { expert: "coder", query: "x" }, { agent: "constructor" }]) {
      expect((await as("ann").post("runs", body)).body.error.code).toBe("NOT_FOUND");
    }
    for (const body of [{ manifest: report }, { agent: "report", principal: { id: "bob" } }, { agent: "support" }]) {
      expect((await as("ann").post("runs", body)).status).toBe(400);
    }
    expect((await as("ann").post("runs", { agent: "report" })).body.error).toEqual({
      code: "INVALID_INPUT",
      message: 'The variable "topic" needs a value.',
    });
    expect(await host.runs()).toEqual([]);
    expect((await as("ann").run({ manifest: "report", variables: { topic: "tides" } })).status).toBe("completed");
  });

  test.each([
    ["model", "runs", { agent: "support", query: "x", model: "default" }],
    ["runtime", "runs", { agent: "support", query: "x", runtime: "native" }],
    ["runId", "runs", { agent: "support", query: "x", runId: "mine" }],
    ["budget", "runs", { agent: "support", query: "x", budget: { maxTotalTokens: 1e6 } }],
    ["budget", "runs/last/resume", { budget: { maxTotalTokens: 1e6 } }],
    ["inDoubt", "runs/last/resume", { inDoubt: "retry" }],
    ["signals", "runs/last/signals/paid", { cents: 1 }],
  ])("%s is refused at %s unless it is allowed", async (permission, path, body) => {
    const { as } = await product({ callers: { trusted: { ...users.ann, allow: [permission] } } });
    await waitingRefund(as("ann"));
    expect((await as("ann").post(path, body)).status).toBe(403);
    expect((await as("trusted").post(path, body)).status).toBeLessThan(300);
  });

  test("allowing follow-ups allows no other agent, no other choice, and no word in another's run", async () => {
    const allow = ["POST /api/runs/:id/follow-ups"];
    const callers = { ann: { ...users.ann, allow }, boss: { ...users.boss, allow } };
    const experts = [{ key: "internal", instruction: "Not offered." }];
    const { as, host } = await product({ callers, hostOptions: { experts } });
    const { runId } = await as("ann").run("Hello");
    const followUp = async (user, more) =>
      (await as(user).post(`runs/${runId}/follow-ups`, { message: "And?", ...more })).status;

    expect(await followUp("boss")).toBe(404);
    expect(await followUp("ann", { expert: "internal" })).toBe(400);
    for (const choice of [{ model: "default" }, { runtime: "native" }, { runId: "mine" }]) {
      expect(await followUp("ann", choice)).toBe(403);
    }
    expect(await host.runs()).toHaveLength(1);
    expect(await followUp("ann")).toBe(201);
    expect((await as("ann").get("runs/last/result")).body.output).toBe("You said: And?");
  });

  test("an allowed signal goes to the caller's own `last`, from the caller", async () => {
    const waits = manifest([{ id: "paid", type: "wait", signal: "paid" }]);
    const { as, host } = await product({ agents: { waits }, callers: { ann: { ...users.ann, allow: ["signals"] } } });
    const { runId } = await as("ann").run({ agent: "waits" });
    await as("bob").run({ agent: "waits" });
    expect((await as("ann").post("runs/last/signals/paid?by=bank", { cents: 1 })).body.runId).toBe(runId);
    expect((await as("ann").get("runs/last/result")).body.output).toEqual({ cents: 1 });
    const events = await Array.fromAsync(host.events(runId));
    expect(events.find(({ type }) => type === "wait.ended").received.by).toBe("ann");
  });
});

describe("approving", () => {
  test.each([
    ["by default", undefined],
    ["if canApprove throws", () => Promise.reject(new Error("No database."))],
    ["if canApprove gives anything but true", () => "yes"],
  ])("is nobody's %s", async (_, canApprove) => {
    const { as, host } = await product({ canApprove });
    const { approvalId } = await waitingRefund(as("ann"));
    for (const verdict of ["approve", "deny"]) {
      expect((await as("boss").post(`approvals/${approvalId}/${verdict}`)).status).toBe(403);
    }
    expect(await host.approvals()).toHaveLength(1);
  });

  test("is recorded as the caller's, resumes the run, and gives no grant", async () => {
    const canApprove = vi.fn(bossApproves);
    const { as, refunds } = await product({ canApprove });
    const { runId, approvalId } = await waitingRefund(as("ann"));
    const path = `approvals/${approvalId}/approve`;
    expect((await as("ann").post(path, { by: "the-boss" })).status).toBe(403);
    expect((await as("boss").post(path, { always: true })).status).toBe(403);
    expect((await as("boss").post(path, { by: "the-owner" })).status).toBe(200);
    expect((await as("ann").get(`runs/${runId}/result`)).body.output).toBe("Done.");
    expect((await as("boss").get(`approvals/${approvalId}`)).body.answer.by).toBe("the-boss");
    expect((await as("boss").post(path)).status).toBe(409);
    expect(refunds).toHaveLength(1);
    expect(canApprove.mock.lastCall[0]).toMatchObject({
      approval: { tool: "orders__refund", input: { id: "A1" } },
      run: { id: runId, principal: users.ann.principal },
    });
  });
});

describe("what a customer receives", () => {
  const rules = [
    { tool: "orders.get", decision: "deny", reason: "SECRET-RULE" },
    { tool: "orders.refund", decision: "ask", reason: "SECRET-ASK" },
  ];
  const calls = [
    lookUpCall,
    { name: "read", input: { path: "notes.txt" } },
    { name: "read", input: { path: "big.txt" } },
  ];
  const script = [{ calls }, { calls: [refundCall] }, { status: 400, text: "SECRET-FAILURE" }];
  const secrets = /SECRET-\w+|the-boss|notes\.txt/g;

  async function everythingFor(reveal) {
    const { as, root } = await product({
      script,
      files: { "notes.txt": "SECRET-FILE", "big.txt": "SECRET-FILE ".repeat(9000) },
      hostOptions: { rules },
      callers: { ann: { ...users.ann, reveal } },
      canApprove: bossApproves,
    });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "Hello" });
    const [{ id: approvalId, runId }] = (await as("boss").get("approvals")).body;

    let seen = "";
    async function look() {
      for (const route of callerRoutes.filter(({ method }) => method === "GET")) {
        const path = route.path.replace(":agent/:id", ":agent/c1");
        seen += (await call(as("ann"), { ...route, path }, { runId, approvalId })).text;
      }
      for (let seq = 1; seq < 30; seq++) seen += (await as("ann").get(`runs/${runId}/events/${seq}`)).text;
    }
    await look();
    await as("boss").post(`approvals/${approvalId}/deny`, { note: "SECRET-NOTE" });
    await look();
    expect(seen).toContain("run.failed");
    expect(seen).toContain('{"id":"A1"}');
    return [...new Set(seen.replaceAll(root, "SECRET-PATH").match(secrets))].sort();
  }

  test.each([
    [[], []],
    [["instructions"], ["SECRET-INSTRUCTION", "SECRET-PATH"]],
    [["rules"], ["SECRET-ASK", "SECRET-RULE"]],
    [["principals"], ["SECRET-NOTE", "the-boss"]],
    [["errors"], ["SECRET-FAILURE"]],
    [["tools"], ["SECRET-FILE", "notes.txt"]],
  ])("with %j revealed holds %j and no other secret", async (reveal, expected) => {
    expect(await everythingFor(reveal)).toEqual(expected);
  });

  test("has no artifact that holds a tool's whole result, unless tools are revealed", async () => {
    const big = "SECRET-FILE ".repeat(9000);
    const { as } = await product({
      script: [{ calls: [{ name: "big", input: {} }] }, "Done."],
      agents: { support: { ...support, tools: ["big"] } },
      hostOptions: { actions: [{ name: "big", kind: "read", run: () => big }] },
      callers: { trusted: { ...users.ann, reveal: ["tools"] }, bob: { ...users.bob, reveal: ["tools"] } },
    });
    const { runId } = await as("ann").run("Go");
    const [{ id, name }] = (await as("trusted").get("runs/last/artifacts")).body;
    for (const reference of [id, encodeURIComponent(name)]) {
      const path = `runs/${runId}/artifacts/${reference}`;
      expect((await as("trusted").get(path)).text).toBe(big);
      expect([(await as("ann").get(path)).status, (await as("bob").get(path)).status]).toEqual([404, 404]);
    }
  });

  test("has no manifest's prompt, and nothing of a hidden Action but its name", async () => {
    const agent = manifest([prompt("write", "SECRET-PROMPT", { tools: ["orders.get"] })]);
    const { as } = await product({
      agents: { agent },
      script: [{ calls: [lookUpCall] }, "Done."],
      hideActions: ["orders.*"],
    });
    await as("ann").run({ agent: "agent" });
    for (const path of ["events", "conversation"]) {
      const { text } = await as("ann").get(`runs/last/${path}`);
      expect(text).toContain("orders__get");
      expect(text).not.toMatch(/SECRET|A1|4200/);
    }
  });

  test("of the server's own errors is only that they happened", async () => {
    const callers = {
      broken: { principal: { id: "x" }, scope: "tenant" },
      misspelt: { ...users.ann, allow: ["signal"] },
    };
    const { as, errors } = await product({ agents: { support: "/srv/missing.md" }, callers });
    const replies = [
      await as("ann").post("runs", { agent: "support", query: "x" }),
      await as("broken").get("runs"),
      await as("misspelt").get("runs"),
    ];
    expect(replies.map(({ status }) => status)).toEqual([400, 500, 500]);
    for (const { body } of replies) expect(body.error.message).toMatch(/^The request [^/]*log says why\.$/);
    expect(errors.map(String)).toEqual([/missing\.md/, /tenant/, /allow/].map((cause) => expect.stringMatching(cause)));
  });
});

test("the application is told why a run failed, however it was set to work", async () => {
  const { as, errors } = await product({ script: () => ({ status: 400, text: "THE-CAUSE" }) });
  const chat = as("ann").chat();
  await chat.sendMessage({ text: "Hello" });
  await chat.regenerate();
  const { runId } = await as("ann").run("Hello");
  const reported = [chat.lastMessage.id, chat.lastMessage.id, runId].map((id) =>
    expect.stringMatching(`Run ${id} failed: .*THE-CAUSE`),
  );
  await vi.waitFor(() => expect(errors.map(String)).toEqual(reported));
});

describe("limits", () => {
  test("on size", async () => {
    const { as, host } = await product({ limits: { bodyBytes: 100, messageBytes: 1000 } });
    const chatWith = (text) => ({ id: "c", message: { id: "m", role: "user", parts: [{ type: "text", text }] } });
    expect((await as("ann").post("runs", { agent: "support", query: "x".repeat(100) })).status).toBe(413);
    expect((await as("ann").post("chat/support", chatWith("x".repeat(1000)))).status).toBe(413);
    expect(await host.runs()).toEqual([]);
    expect((await as("ann").post("chat/support", chatWith("x".repeat(500)))).status).toBe(200);
  });

  test("on rate are each caller's own, and pass with the minute", async () => {
    const { as } = await product({ limits: { requestsPerMinute: 3, startsPerMinute: 1 } });
    const start = (user) => as(user).post("runs", { agent: "support", query: "x" });
    expect([(await start("ann")).status, (await start("ann")).status, (await start("bob")).status]).toEqual([
      201, 429, 201,
    ]);
    expect((await as("ann").get("runs")).status).toBe(200);
    const refused = await as("ann").get("runs");
    expect([refused.status, Number(refused.headers.get("retry-after"))]).toEqual([
      429,
      expect.toSatisfy((s) => s > 0 && s <= 60),
    ]);

    const later = performance.now() + 60_000;
    using _ = vi.spyOn(performance, "now").mockReturnValue(later);
    expect((await start("ann")).status).toBe(201);
  });

  test("on open streams, which are freed when their clients leave", async () => {
    const { as, url, host } = await product({ script: [{ text: "Slow", stall: true }], limits: { openStreams: 1 } });
    const { id } = (await as("ann").post("runs", { agent: "support", query: "x" })).body;
    const open = await fetch(`${url}/api/runs/${id}/events`, { headers: { "x-user": "ann" } });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "Hello" });
    expect([chat.error.statusCode, (await host.runs()).length]).toEqual([429, 1]);
    await open.body.cancel();
    await vi.waitFor(async () => expect((await as("ann").get(`runs/${id}/result?wait=0`)).status).toBe(202));
  });

  test.each(["chat/support/c1/stream", "runs/last/events"])(
    "on open streams free %s when its request is aborted and nobody reads it",
    async (path) => {
      const { as, handle, url } = await product({ limits: { openStreams: 1 } });
      await as("ann").chat().sendMessage({ text: "Hello" });
      const open = (signal) => handle(new Request(`${url}/api/${path}`, { headers: { "x-user": "ann" }, signal }));
      const isFreed = () => vi.waitFor(async () => expect((await as("ann").get(path)).status).toBe(200), 10_000);

      await open(AbortSignal.abort());
      await isFreed();
      const later = new AbortController();
      await open(later.signal);
      later.abort();
      await isFreed();
    },
  );

  test("no body is taken for the server's own fault", async () => {
    const { as, errors } = await product({ limits: { startsPerMinute: 1000 } });
    const part = fc.record({
      type: fc.constantFrom("text", "file", "x"),
      text: fc.string(),
      url: fc.string(),
      mediaType: fc.string(),
    });
    const message = fc.record({
      id: fc.string(),
      role: fc.constantFrom("user", "assistant", "system"),
      parts: fc.array(fc.oneof(part, fc.jsonValue()), { maxLength: 2 }),
    });
    const body = fc.oneof(
      fc.jsonValue(),
      fc.record({ id: fc.string(), messages: fc.array(fc.oneof(message, fc.jsonValue()), { maxLength: 2 }) }),
    );
    await fc.assert(
      fc.asyncProperty(fc.constantFrom("runs", "chat/support"), body, async (path, given) => {
        expect([200, 400]).toContain((await as("ann").post(path, given || {})).status);
      }),
      { seed: 1, numRuns: 100 },
    );
    expect(errors).toEqual([]);
  });
});

test.each([
  [{ "sec-fetch-site": "cross-site", origin: "https://other.example" }, 403],
  [{ "sec-fetch-site": "same-site", origin: "https://blog.shop.example" }, 403],
  [{ origin: "https://other.example" }, 403],
  [{ origin: "null" }, 403],
  [{ origin: "https://shop.example" }, 200],
  [{ "sec-fetch-site": "same-origin", origin: "https://in-front-of-a-proxy.example" }, 200],
  [{ "sec-fetch-site": "cross-site", origin: "https://app.example" }, 200],
])("a POST with no body and %j gives %i", async (headers, status) => {
  const { as, handle } = await product({ trustedOrigins: ["https://app.example"] });
  await waitingRefund(as("ann"));
  const init = { method: "POST", headers: { "x-user": "ann", ...headers } };
  expect((await handle(new Request("https://shop.example/api/runs/last/cancel", init))).status).toBe(status);
});

test.each([
  [{ authenticate: undefined }, /authenticate/],
  [{ canAprove: () => true }, /canAprove/],
  [{ limits: { requestPerMinute: 1 } }, /requestPerMinute/],
  [{ basePath: "agents/" }, /basePath/],
  [{ trustedOrigins: ["*"] }, /trustedOrigins/],
])("the options %o are refused", async (options, cause) => {
  const { host } = await product();
  expect(() => createHandler(host, { agents: {}, authenticate() {}, ...options })).toThrow(cause);
});

test.each([
  ["/shop/agents/api/runs", 200],
  ["/agents/api/runs", 200],
  ["/other/api/runs", 404],
])("under a base path whose start a framework may take off, as Next.js does, %s gives %i", async (path, status) => {
  const { handle } = await product({ basePath: "/shop/agents" });
  expect((await handle(new Request(`https://shop.example${path}`, { headers: { "x-user": "ann" } }))).status).toBe(
    status,
  );
});

const inHono = (app) => toListener(async (request) => app.fetch(request));

test.each([
  ["Hono", (handle) => inHono(new Hono().all("/agents/*", ({ req }) => handle(req.raw)))],
  ["Hono, which takes the base path off", (handle) => inHono(new Hono().all("/agents/*", mount(handle)))],
  ["Express", (handle) => express().use("/agents", toNodeHandler(handle))],
  ["Express, behind its JSON parser", (handle) => express().use(express.json()).use("/agents", toNodeHandler(handle))],
])("it works under a base path in %s", async (_, listenerOf) => {
  const { handle } = await product({ basePath: "/agents" });
  const url = `${await listenTo(listenerOf(handle))}/agents`;
  const ann = clientOf(url, "ann");
  const chat = ann.chat();
  await chat.sendMessage({ text: "Hello" });
  expect(outline(chat.lastMessage)).toEqual(["You said: Hello"]);

  const { headers, body } = await ann.post("runs", { agent: "support", query: "x" });
  expect(new URL(headers.get("location"), `${url}/api/runs`).href).toBe(`${url}/api/runs/${body.id}`);
});
