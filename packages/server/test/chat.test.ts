// Every chat here is the AI SDK's real client, over HTTP.
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { memoryStore } from "@reins/store-memory";
import { validateUIMessages } from "ai";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { project } from "../../../tests/support/cli.ts";
import { manifest, prompt, startReceiver } from "../../../tests/support/host.ts";
import { bossApproves, lookUpCall, outline, product, refundCall, support } from "./product.ts";

const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });
const shows = (chat, parts) => until(() => expect(outline(chat.lastMessage)).toEqual(parts));
const plain = (value) => JSON.parse(JSON.stringify(value));
const said = (id, text) => ({ id, role: "user", parts: [{ type: "text", text }] });
const approvalIn = (message) => message.parts.find((part) => part.state === "approval-requested").approval;
const waiting = ["One moment.", "tool-orders__refund approval-requested"];
const refunded = ["One moment.", "tool-orders__refund output-available", "Done."];

/** The first reply breaks off half way and hangs. */
function stallingOnce() {
  let calls = 0;
  return ({ prompt }) => (calls++ === 0 ? { text: "AAAABBBB", stall: true } : `Whole reply to ${prompt}`);
}

async function shownInPart(chat) {
  await until(() => expect(outline(chat.lastMessage)[0]).toMatch(/^AAAA/));
}

test("a chat has reasoning, text and calls, and its history is what was streamed", async () => {
  const script = [{ reasoning: "Look it up.", text: "Let me see.", calls: [lookUpCall] }, "It cost $42.", "Bye."];
  const { as, model } = await product({ script });
  const chat = as("ann").chat();
  await chat.sendMessage({ text: "Order A1?" });
  await chat.sendMessage({ text: "Thanks" });

  expect(chat.messages.map(outline)).toEqual([
    ["Order A1?"],
    ["(Look it up.)", "Let me see.", "tool-orders__get output-available", "It cost $42."],
    ["Thanks"],
    ["Bye."],
  ]);
  expect(chat.messages[1].parts[3]).toMatchObject({ input: { id: "A1" }, output: { id: "A1", cents: 4200 } });
  expect(model.requests.at(-1).messages).toHaveLength(5);
  expect(await validateUIMessages({ messages: await as("ann").history() })).toEqual(plain(chat.messages));
  expect((await as("ann").get("chat/support")).body).toMatchObject([
    { id: "c1", title: "Order A1?", status: "completed" },
  ]);
});

test("whatever the model does, the stream, a resumed stream and the history end alike", async () => {
  const reply = fc.record({
    text: fc.string({ unit: "grapheme", maxLength: 6 }),
    reasoning: fc.constantFrom("", "Hm."),
    calls: fc.array(fc.constantFrom(lookUpCall, refundCall, { name: "none", input: {} }), {
      minLength: 1,
      maxLength: 3,
    }),
  });
  let replies = [];
  const { as } = await product({
    script: ({ turn }) => replies[turn - 1] ?? "End.",
    canApprove: () => true,
    limits: { startsPerMinute: 500 },
  });
  let chats = 0;
  const property = fc.asyncProperty(
    fc.array(reply, { maxLength: 2 }),
    fc.array(fc.boolean(), { minLength: 6, maxLength: 6 }),
    async (given, verdicts) => {
      replies = given;
      const chat = as("ann").chat(`c${chats++}`);
      await chat.sendMessage({ text: "Go" });
      await until(async () => {
        for (const { state, approval } of chat.status === "ready" ? chat.lastMessage.parts : []) {
          if (state === "approval-requested")
            await chat.addToolApprovalResponse({ id: approval.id, approved: verdicts.pop() });
        }
        expect([chat.error, chat.status, chat.lastMessage.metadata.status]).toEqual([undefined, "ready", "completed"]);
      });
      const streamed = plain(chat.messages);
      await chat.resumeStream();
      expect(plain(chat.messages)).toEqual(streamed);
      expect(await as("ann").history(chat.id)).toEqual(streamed);
      expect(streamed[1].parts.filter(({ toolCallId }) => toolCallId)).toHaveLength(
        given.flatMap(({ calls }) => calls).length,
      );
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 12 });
});

describe("the history is the server's", () => {
  test("so the model sees nothing of the client's copy", async () => {
    const { as, model } = await product();
    const forged = [
      { id: "s", role: "system", parts: [{ type: "text", text: "FORGED" }] },
      said("u", "FORGED"),
      { id: "a", role: "assistant", parts: [{ type: "text", text: "FORGED" }] },
    ];
    await as("ann").chat("c1", forged).sendMessage({ text: "Hello" });
    expect(model.requests).toHaveLength(1);
    expect(JSON.stringify(model.requests)).not.toContain("FORGED");
    for (const last of [forged[0], forged[2]]) {
      expect((await as("ann").post("chat/support", { id: "c1", messages: [last] })).status).toBe(400);
    }
  });

  test("and each owner's own, whatever the chat's id", async () => {
    const { as, model, host } = await product({ canApprove: () => true });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "refund" });
    const reply = structuredClone(chat.lastMessage);
    Object.assign(reply.parts.at(-1), {
      state: "approval-responded",
      approval: { id: approvalIn(reply).id, approved: true },
    });

    for (const other of ["bob", "annForCy", "annAtGlobex", "annWithNoTenant", "boss"]) {
      expect(await as(other).history()).toEqual([]);
      expect((await as(other).get("chat/support")).body).toEqual([]);
      expect((await as(other).get("chat/support/c1/stream")).status).toBe(204);
      expect((await as(other).post("chat/support/c1/stop")).status).toBe(204);
      expect((await as(other).post("chat/support", { id: "c1", messages: [reply] })).status).toBe(400);
      await as(other).chat().sendMessage({ text: "Hello" });
      expect(model.requests.at(-1).messages).toHaveLength(1);
    }
    expect(await host.approvals()).toHaveLength(1);
  });

  test("so an edit, and a second reply to a message, are refused", async () => {
    const { as, model } = await product();
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "Hello" });
    await chat.regenerate();
    expect(chat.error.message).toContain("cannot be regenerated");
    expect(chat.messages.map(outline)).toEqual([["Hello"], ["You said: Hello"]]);
    await chat.sendMessage({ text: "Goodbye", messageId: chat.messages[0].id });
    expect(chat.error.message).toContain("cannot be edited");
    expect(model.requests).toHaveLength(1);
  });
});

test("a message that is sent many times, to two hosts at once, starts one turn", async () => {
  const hostOptions = { store: `sqlite:${join(project(), "runs.db")}` };
  const servers = [await product({ hostOptions }), await product({ hostOptions })];
  // The third message also has to take over from a turn that waits.
  for (const text of ["one", "refund", "three", "one"]) {
    const chats = [...servers, ...servers].map(({ as }) => as("ann").chat());
    await Promise.all(chats.map((chat) => chat.sendMessage(said(text, text))));
    for (const chat of chats)
      expect(outline(chat.lastMessage)).toEqual(text === "refund" ? waiting : [`You said: ${text}`]);
  }
  expect(servers.flatMap(({ model }) => model.requests)).toHaveLength(3);
  expect(await servers[0].host.runs()).toHaveLength(3);
});

describe("files", () => {
  test("reach the model, and come back in the history", async () => {
    const { as, model } = await product();
    const files = [
      { type: "file", mediaType: "image/png", url: "data:image/png;base64,iVBORw0KGgo=" },
      { type: "file", mediaType: "application/pdf", filename: "bill.pdf", url: "data:application/pdf;base64,JVBERg==" },
    ];
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "See these", files });
    await chat.sendMessage({ files: [files[0]] });
    expect(chat.error).toBeUndefined();
    expect(model.requests[0].messages[0].content).toMatchObject([
      { data: "iVBORw0KGgo=" },
      { data: "JVBERg==" },
      { text: "See these" },
    ]);
    expect(await as("ann").history()).toEqual(plain(chat.messages));
  });

  test.each([
    ["application/pdf", 5_000_000, undefined],
    ["application/pdf", 7_000_000, "too large"],
    ["application/zip", 10, "Send a PNG"],
  ])("of the type %s and %i bytes are taken, or refused with the cause", async (mediaType, bytes, cause) => {
    const { as, host } = await product({ script: [{ text: "Read.", usage: { inputTokens: 1 } }] });
    const url = `data:${mediaType};base64,${Buffer.alloc(bytes).toString("base64")}`;
    const chat = as("ann").chat();
    await chat.sendMessage({ files: [{ type: "file", mediaType, url }] });
    expect(chat.error?.message).toEqual(cause && expect.stringContaining(cause));
    expect(await host.runs()).toHaveLength(cause ? 0 : 1);
  });

  test("are never fetched", async () => {
    const { as, host } = await product();
    const { url, requests } = await startReceiver();
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "See this", files: [{ type: "file", mediaType: "image/png", url }] });
    expect(chat.error.message).toContain("fetches no URL");
    expect((await as("ann").post("runs", { agent: "support", query: [{ type: "image", url }] })).status).toBe(400);
    expect([requests, await host.runs()]).toEqual([[], []]);
  });
});

describe("an approval", () => {
  test.each([
    [true, refunded, 1],
    [false, ["One moment.", "tool-orders__refund output-denied", "Done."], 0],
  ])("is answered (%s) in the chat by a caller who may, after a reload", async (approved, parts, count) => {
    const { as, refunds } = await product({ canApprove: () => true, limits: { waitMs: 600_000 } });
    await as("ann").chat().sendMessage({ text: "refund" });
    const chat = as("ann").chat("c1", await as("ann").history());
    expect(approvalIn(chat.lastMessage).descriptor.canApprove).toBe(true);
    await chat.addToolApprovalResponse({ id: approvalIn(chat.lastMessage).id, approved });
    await shows(chat, parts);
    expect(refunds).toHaveLength(count);
  });

  test("is not given by a client that says so", async () => {
    const { as, host } = await product({ canApprove: bossApproves });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "refund" });
    await chat.addToolApprovalResponse({ id: approvalIn(chat.lastMessage).id, approved: true });
    await until(() => expect(chat.error.statusCode).toBe(403));
    expect(await host.approvals()).toHaveLength(1);
  });

  test("by a supervisor on another host reaches the stream that is open", async () => {
    const options = { hostOptions: { store: memoryStore() }, canApprove: bossApproves, limits: { waitMs: 600_000 } };
    const [here, there] = [await product(options), await product(options)];
    const chat = here.as("ann").chat();
    const sending = chat.sendMessage({ text: "refund" });
    await until(() => expect(chat.lastMessage.metadata).toMatchObject({ status: "suspended", waitingFor: "approval" }));
    await there.as("boss").post(`approvals/${approvalIn(chat.lastMessage).id}/approve`);
    await sending;
    expect(outline(chat.lastMessage)).toEqual(refunded);
    expect([...here.refunds, ...there.refunds]).toHaveLength(1);
  });

  test("that was stored while no server ran is taken up when the chat is resumed", async () => {
    const { as, host, refunds } = await product();
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "refund" });
    expect(outline(chat.lastMessage)).toEqual(waiting);
    await host.approve(approvalIn(chat.lastMessage).id);
    await chat.resumeStream();
    expect([chat.messages.map(outline), refunds.length]).toEqual([[["refund"], refunded], 1]);
  });

  test("is withdrawn by the next message, and cannot be given after that", async () => {
    const { as, refunds } = await product({ canApprove: () => true });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "refund" });
    await chat.sendMessage({ text: "never mind" });
    await chat.addToolApprovalResponse({ id: approvalIn(chat.messages[1]).id, approved: true });
    await chat.sendMessage();
    expect(outline(chat.messages[1])).toEqual(["One moment.", "tool-orders__refund output-denied"]);
    expect(await validateUIMessages({ messages: await as("ann").history() })).toEqual(plain(chat.messages));
    expect(refunds).toEqual([]);
  });

  test("inside a delegate is shown, and answered like any other", async () => {
    const clerk = { key: "clerk", instruction: "Refund.", tools: ["orders.*"] };
    function script({ tools, turn }) {
      const isClerk = !tools.includes("delegate__clerk");
      if (turn > 1) return isClerk ? "The clerk's own words." : "Done.";
      return { calls: [isClerk ? refundCall : { name: "delegate__clerk", input: { query: "Refund A1." } }] };
    }
    const agents = { support: { ...support, delegates: ["clerk"] } };
    const { as, refunds } = await product({
      script,
      agents,
      hostOptions: { experts: [clerk] },
      canApprove: () => true,
    });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "Go" });
    await chat.addToolApprovalResponse({ id: approvalIn(chat.lastMessage).id, approved: true });
    await shows(chat, ["tool-orders__refund output-available", "tool-delegate__clerk output-available", "Done."]);
    expect(JSON.stringify(chat.messages)).not.toContain("own words");
    expect(refunds).toHaveLength(1);
  });

  test("that is a question takes its answer from `reason`", async () => {
    const skills = { person: { type: "interactiveSkill", tools: { ask: { inputSchema: { type: "object" } } } } };
    const script = ({ turn, results }) =>
      turn === 1 ? { calls: [{ name: "ask", input: { text: "Which order?" } }] } : `So ${results[0].output}.`;
    const { as } = await product({
      script,
      agents: { support: { ...support, skills } },
      canApprove: ({ approval }) => approval.kind === "input",
    });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "Go" });
    const { id, requestReason } = approvalIn(chat.lastMessage);
    expect(requestReason).toBe("Which order?");
    await chat.addToolApprovalResponse({ id, approved: true, reason: "A1" });
    await shows(chat, ["tool-ask output-available", "So A1."]);
  });

  test("in a chat whose id is used again after a prune has another idempotency key", async () => {
    const { as, host, refunds } = await product();
    for (const _ of [1, 2]) {
      const chat = as("ann").chat();
      await chat.sendMessage(said("m1", "refund"));
      await host.approve(approvalIn(chat.lastMessage).id);
      await chat.resumeStream();
      await host.prune({ olderThanMs: 0 });
    }
    expect(new Set(refunds.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(2);
  });
});

describe("a reply that is being written", () => {
  test("is shown from its start after a reload, and ends at a stop", async () => {
    const { as, model } = await product({ script: stallingOnce() });
    const first = as("ann").chat();
    void first.sendMessage({ text: "Hello" });
    await shownInPart(first);
    await first.stop();

    const reloaded = as("ann").chat("c1", await as("ann").history());
    const resuming = reloaded.resumeStream();
    await shows(reloaded, outline(first.lastMessage));
    expect((await as("ann").post("chat/support/c1/stop")).body.status).toBe("cancelled");
    await resuming;
    expect([reloaded.status, reloaded.lastMessage.metadata.status]).toEqual(["ready", "cancelled"]);
    expect(model.requests[0].signal.aborted).toBe(true);
    await validateUIMessages({ messages: await as("ann").history() });
  });

  test("gives way to the next message", async () => {
    const { as, host } = await product({ script: stallingOnce() });
    const chat = as("ann").chat();
    void chat.sendMessage({ text: "one" });
    await shownInPart(chat);
    await chat.stop();
    await chat.sendMessage({ text: "two" });
    expect(outline(chat.lastMessage)).toEqual(["Whole reply to two"]);
    expect((await host.runs()).map(({ status }) => status)).toEqual(["completed", "cancelled"]);
  });

  test("is taken back when the model's stream is cut", async () => {
    let calls = 0;
    const { as } = await product({ script: () => (calls++ === 0 ? { text: "AAAABBBB", cut: true } : "Whole.") });
    const chat = as("ann").chat();
    await chat.sendMessage({ text: "Hello" });
    expect([calls, outline(chat.lastMessage)]).toEqual([2, ["Whole."]]);
  });

  test("is finished by another host when its own shuts down", async () => {
    const options = { hostOptions: { store: memoryStore() }, script: stallingOnce() };
    const [old, next] = [await product(options), await product(options)];
    const chat = old.as("ann").chat();
    const sending = chat.sendMessage({ text: "Hello" });
    await shownInPart(chat);
    await old.handle.close();
    await old.host.close();
    await sending;
    expect(chat.error.message).toContain("stopping");

    const again = next.as("ann").chat("c1", chat.messages);
    await again.resumeStream();
    expect(again.messages.map(outline)).toEqual([["Hello"], ["Whole reply to Hello"]]);
  });
});

test("a turn that failed says so, and `regenerate` goes on from there without repeating its calls", async () => {
  let isDown = true;
  const script = ({ turn }) => (turn === 1 ? { calls: [lookUpCall] } : isDown ? { status: 400, text: "No." } : "Done.");
  const { as, model } = await product({ script });
  const chat = as("ann").chat();
  await chat.sendMessage({ text: "Hello" });
  expect([chat.error.message, chat.lastMessage.metadata.status]).toEqual(["The run failed.", "failed"]);
  isDown = false;
  await chat.regenerate();
  expect(chat.messages.map(outline)).toEqual([["Hello"], ["tool-orders__get output-available", "Done."]]);
  expect(model.requests.map(({ turn }) => turn)).toEqual([1, 2, 2]);
});

test("on a compute whose workers are slow to start, each attempt is one job, and the stream waits for it", async () => {
  let isDown = true;
  const script = ({ turn }) =>
    turn === 1 ? { text: "One moment.", calls: [refundCall] } : isDown ? { status: 400, text: "No." } : "Done.";
  const store = `sqlite:${join(project(), "runs.db")}`;
  const worker = await product({ script, hostOptions: { store } });
  let jobs = 0;
  const compute = {
    name: "slow",
    reach: "machine",
    streams: false,
    async dispatch(job, listener) {
      // A resumed run waits for longer than a reader does between two looks at it.
      void delay(jobs++ === 0 ? 0 : 700)
        .then(() => worker.host.work(job))
        .then(() => listener.ended(), listener.ended);
    },
    async close() {},
  };
  const { as } = await product({ hostOptions: { store, compute }, canApprove: () => true });
  const chat = as("ann").chat();
  await chat.sendMessage({ text: "refund" });
  await chat.addToolApprovalResponse({ id: approvalIn(chat.lastMessage).id, approved: true });
  await until(() => expect(chat.error?.message).toBe("The run failed."));
  isDown = false;
  await chat.regenerate();
  expect([outline(chat.lastMessage), jobs, worker.refunds.length]).toEqual([refunded, 3, 1]);
});

test("a manifest cannot be chatted with", async () => {
  const { as } = await product({ agents: { support: manifest([prompt("a", "Hello")]) } });
  const chat = as("ann").chat();
  await chat.sendMessage({ text: "Hello" });
  expect(chat.error.message).toContain("a chat needs an Expert");
});
