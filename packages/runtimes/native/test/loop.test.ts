import { callsOf, ReinsError, textMessage, textOf } from "@reins/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import nativeRuntime from "../src/index.ts";

const request = textMessage("user", "Read every page.");
const task = {
  id: "t",
  instructions: "Be thorough.",
  messages: [request],
  tools: [{ name: "read", description: "Reads a page.", inputSchema: { type: "object" } }],
  tier: "balanced",
  reasoning: "medium",
  maxTurns: 1000,
};

function frozen(value) {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

const tokensOf = ({ instructions, tools, messages }, bytesPerToken = 3.2) =>
  Buffer.byteLength(JSON.stringify([instructions, tools, messages])) / bytesPerToken;

/** A model that reads `pages` pages and then answers, behind a journal that is a map. */
function attempt({
  pages,
  window = 4000,
  realWindow = window,
  bytesPerToken,
  journal = new Map(),
  page = () => "x".repeat(1000),
  callsPerTurn = 1,
  note = "",
  summary = "Some pages were read.",
  crashAfter,
  ...changes
}) {
  const seen = { requests: [], summaries: [], compactions: [], refused: 0, ran: [], journal };
  const pagesRead = () => [...journal.keys()].filter((key) => key.startsWith("tools")).length;

  async function effect(key, produce) {
    if (!journal.has(key)) {
      if (journal.size === crashAfter) throw new Error("Crashed.");
      journal.set(key, await (async () => ({ value: frozen(await produce()) }))().catch((error) => ({ error })));
    }
    const { value, error } = journal.get(key);
    if (error) throw error;
    return value;
  }

  function reply(turn, sent, label) {
    const inputTokens = tokensOf(frozen(sent), bytesPerToken);
    if (inputTokens + (sent.maxOutputTokens ?? 0) > realWindow) {
      seen.refused++;
      throw new ReinsError("CONTEXT_OVERFLOW", "Too long.");
    }
    (label ? seen.summaries : seen.requests).push(sent);
    const usage = { inputTokens, outputTokens: 1, totalTokens: inputTokens + 1 };
    if (label || pagesRead() >= pages)
      return { message: textMessage("assistant", label ? summary : "Done."), finishReason: "stop", usage };
    const calls = Array.from({ length: callsPerTurn }, (_, index) => ({
      type: "tool-call",
      call: { id: `${turn}-${index}`, name: "read", input: { note } },
    }));
    return { message: { role: "assistant", content: calls }, finishReason: "tool-calls", usage };
  }

  const context = {
    signal: new AbortController().signal,
    contextWindow: window,
    once: effect,
    callModel: (turn, sent, label) => effect(`model ${turn} ${label}`, () => reply(turn, sent, label)),
    callTools: (turn, calls) =>
      effect(`tools ${turn}`, () => {
        seen.ran.push(turn);
        return calls.map(({ id, name }) => ({ callId: id, name, output: page(turn) }));
      }),
    compacted: (turn, report) => effect(`compacted ${turn}`, () => seen.compactions.push(report)),
  };
  return Object.assign(seen, { result: nativeRuntime({}).run(frozen({ ...task, ...changes }), context) });
}

function expectWellFormed({ messages }) {
  expect(messages[0]).toBe(request);
  const called = messages.flatMap((message, at) => callsOf(message).map(({ id }) => `${at + 1} ${id}`));
  const answered = messages.flatMap(({ role, content }, at) =>
    role === "tool" ? content.map(({ result }) => `${at} ${result.callId}`) : [],
  );
  expect(answered).toEqual(called);
}

const done = { text: "Done.", finishReason: "stop" };

test("results go back to the model until it answers without a call", async () => {
  const run = attempt({ pages: 2, page: (turn) => `page ${turn}` });
  expect(await run.result).toEqual(done);
  expect(run.requests.map(({ messages }) => messages.length)).toEqual([1, 3, 5]);
  expect(run.requests[2].messages[4].content[0].result.output).toBe("page 2");
  expect(run.requests[2]).toMatchObject({ instructions: task.instructions, tools: task.tools, reasoning: "medium" });
  expect(run.summaries).toEqual([]);
});

test("the turn limit stops a loop, and calls that nobody would read do not run", async () => {
  const run = attempt({ pages: 99, maxTurns: 3 });
  await expect(run.result).rejects.toMatchObject({ code: "TURN_LIMIT" });
  expect([run.requests.length, run.ran]).toEqual([3, [1, 2]]);
});

test("500 turns finish in a small window, each summary building on the last", async () => {
  const run = attempt({ pages: 500 });
  expect(await run.result).toEqual(done);
  expect(run.refused).toBe(0);
  run.requests.forEach(expectWellFormed);
  expect(run.summaries.length).toBeLessThan(110);
  expect(run.compactions).toHaveLength(run.summaries.length);
  expect(run.compactions.every(({ tokensBefore, tokensAfter }) => tokensAfter < tokensBefore / 2)).toBe(true);
  expect(textOf(run.summaries[1].messages[0])).toContain("Some pages were read.");
  expect(textOf(run.requests.at(-1).messages[1])).toContain("Some pages were read.");
});

test("a result larger than the window keeps its start and its end, and says that it was cut", async () => {
  const run = attempt({ pages: 1, page: () => `START${"潮".repeat(1_000_000)}END` });
  await run.result;
  expect(run.refused).toBe(0);
  expect(run.requests[1].messages[2].content[0].result.output).toMatch(
    /^START潮{500,}\n\[\d+ characters cut.*\]\n潮+END$/,
  );
});

test("reported usage corrects an estimate that is too low", async () => {
  const run = attempt({ pages: 60, bytesPerToken: 1.5 });
  expect(await run.result).toEqual(done);
  expect(run.refused).toBe(0);
});

test("a window that is smaller than the host thinks is found out and kept to", async () => {
  const run = attempt({ pages: 100, window: 128_000, realWindow: 4000 });
  expect(await run.result).toEqual(done);
  expect(run.refused).toBeLessThan(4);
});

test("a request that cannot fit fails: unsent if that is plain, and once if only the model knows", async () => {
  const messages = [textMessage("user", "word ".repeat(5000))];
  const known = attempt({ pages: 0, messages });
  await expect(known.result).rejects.toMatchObject({
    code: "CONTEXT_OVERFLOW",
    message: expect.stringContaining("4000"),
  });
  const unknown = attempt({ pages: 0, messages, window: 128_000, realWindow: 4000 });
  await expect(unknown.result).rejects.toMatchObject({ code: "CONTEXT_OVERFLOW" });
  expect([known.refused, unknown.refused]).toEqual([0, 1]);
});

test("a long conversation that goes on keeps its first and its latest request", async () => {
  const latest = textMessage("user", "Now the index.");
  const chat = Array.from({ length: 40 }, (_, at) => textMessage(at % 2 ? "user" : "assistant", "chat ".repeat(200)));
  const run = attempt({ pages: 20, messages: [request, ...chat, textMessage("assistant", "Read."), latest] });
  await run.result;
  expect(run.refused).toBe(0);
  expect(run.requests.every(({ messages }) => messages.includes(request) && messages.includes(latest))).toBe(true);
});

test("an empty summary is replaced by an excerpt", async () => {
  const run = attempt({ pages: 10, summary: "" });
  await run.result;
  expect(textOf(run.requests.at(-1).messages[1])).toContain("[result of read] xxx");
});

test("no request passes the window or parts a call from its result, whatever the sizes", async () => {
  const text = fc
    .tuple(fc.constantFrom("x", '"\n', "潮", "🌊"), fc.constantFrom(0, 40, 900, 5000, 60_000))
    .map(([unit, count]) => unit.repeat(count));
  const shape = fc.record({
    window: fc.constantFrom(2000, 4000, 16_000),
    callsPerTurn: fc.constantFrom(1, 3, 40),
    maxOutputTokens: fc.constantFrom(undefined, 500, 64_000),
    note: text,
    summary: text,
    outputs: fc.array(text, { minLength: 1, maxLength: 4 }),
  });
  const property = fc.asyncProperty(shape, async ({ outputs, ...settings }) => {
    const run = attempt({ ...settings, pages: 6, page: (turn) => outputs[turn % outputs.length] });
    expect(await run.result).toEqual(done);
    expect(run.refused).toBe(0);
    run.requests.forEach(expectWellFormed);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
}, 60_000);

test("a resumed task makes the requests that an unbroken one would have", async () => {
  const settings = { pages: 20, window: 8000, realWindow: 4000 };
  const unbroken = attempt(settings);
  await unbroken.result;
  expect(unbroken.refused).toBeGreaterThan(0);
  for (let crashAfter = 0; crashAfter < unbroken.journal.size; crashAfter++) {
    const first = attempt({ ...settings, crashAfter });
    await expect(first.result).rejects.toThrow("Crashed.");
    const second = attempt({ ...settings, journal: first.journal });
    await second.result;
    expect([...first.requests, ...second.requests]).toEqual(unbroken.requests);
    expect([...first.summaries, ...second.summaries]).toEqual(unbroken.summaries);
  }
});

test("a task resumed with another window repeats no call and keeps to the new window", async () => {
  const window = fc.integer({ min: 2000, max: 12_000 });
  const property = fc.asyncProperty(window, window, fc.nat(60), async (before, after, crashAfter) => {
    const first = attempt({ pages: 30, window: before, crashAfter });
    await expect(first.result).rejects.toThrow("Crashed.");
    const second = attempt({ pages: 30, window: after, journal: first.journal });
    expect(await second.result).toEqual(done);
    expect([...first.ran, ...second.ran]).toEqual(Array.from({ length: 30 }, (_, at) => at + 1));
    expect(second.refused).toBe(0);
    second.requests.forEach(expectWellFormed);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
}, 60_000);
