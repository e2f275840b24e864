import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { quickJsIsolate } from "../src/index.ts";
import { run, start, tool } from "./support.ts";

const isolate = quickJsIsolate();
afterAll(() => isolate.close());

describe("the code", () => {
  test("is TypeScript, with vars in scope and the console captured", async () => {
    const code = `interface A { n: number }\nconst a = vars as A\nconsole.log("n", a, 1n)\nconsole.warn(new Set([1]))\nreturn a.n`;
    expect(await run(isolate, code, { vars: { n: 2 } })).toEqual({ output: 2, logs: ['n {"n":2} 1', "warn: [1]"] });
  });

  test.each([
    ["a syntax error", "const a: number = 1\nlet b = ;\nreturn b", "at line 2: let b = ;"],
    ["an error that only QuickJS finds", "let a\nlet a", "at line 2: let a"],
    ["an unclosed block", "1\nif (vars) {\n", "at line 2: if (vars) {"],
    ["an enum", "\nenum A {}", "at line 2: enum A {}"],
    ["a throw", "type A = {\n}\nfunction f(): A {\n  throw new Error('no')\n}\nf()", "no\n  at line 4: throw new"],
    ["a throw in a fence", "```ts\r\nawait sdk.read()\r\nnull.x\r\n```\r\n", "at line 3: null.x"],
    ["a thrown object", "throw { why: 1 }", '{"why":1}'],
    ["a borrowed code", "throw Object.assign(new Error('mine'), { code: 'DENIED' })", "mine"],
    ["a missing await", "return { order: sdk.read() }", "Is an `await` missing?"],
    ["an input that is not JSON", "const a = {}; a.a = a\nawait sdk.read(a)", "at line 2: await sdk.read(a)"],
  ])("fails on %s, and says where or why", async (_name, code, message) => {
    const { error } = await run(isolate, code);
    expect(error).toMatchObject({ code: "PROGRAM_FAILED", message: expect.stringContaining(message) });
  });

  test("can reach nothing of the host, or of an earlier program", async () => {
    await run(isolate, "globalThis.left = 1");
    const names = ["process", "require", "fetch", "setTimeout", "WebAssembly", "WeakRef", "send", "left"];
    const code = "return vars.names.filter((name) => sdk.read.constructor('return typeof ' + name)() !== 'undefined')";
    expect((await run(isolate, code, { vars: { names } })).output).toEqual([]);
    expect((await run(isolate, "await import('node:fs')")).error.hint).toContain("no modules");
  });

  test("keeps awkward text whole in both directions", async () => {
    const value = JSON.parse('{"__proto__":{"a":1},"text":"\\u0000\\ud800😀\\u2028"}');
    const program = await start(isolate, "return await sdk.read(vars)", { vars: value });
    expect(JSON.stringify((await program.advance()).requests[0].input)).toBe(JSON.stringify(value));
    const { outcome } = await program.advance({ id: 0, output: value, now: 0 });
    expect(JSON.stringify(outcome.output)).toBe(JSON.stringify(value));
  });

  test("ends when it waits for what can never come", async () => {
    expect((await run(isolate, "await sdk.read(); await new Promise(() => {})")).error.code).toBe("PROGRAM_STUCK");
  });
});

describe("the SDK", () => {
  test.each([
    ["sdk.orders.refund", "orders__refund"],
    ["sdk.orders", "orders"],
    ["sdk.orders.name", "orders__name"],
    ["sdk.docs['get-page']", "docs__get-page"],
    ["sdk.docs.search", "docs__search"],
    ["sdk.docs__search", "docs__search"],
    ["sdk.delegate.x", "delegate__x"],
    ["sdk.docs.__proto__", "docs____proto__"],
    ["sdk.__proto__", "__proto__"],
    ["sdk.flow.then", "flow__then"],
    ["sdk.constructor.call", "constructor__call"],
    ["sdk.a.b", "a__b"],
    ["sdk.a__b_2", "a__b_2"],
  ])("has %s", async (path, name) => {
    const ids = ["orders.refund", "orders", "orders.name", "docs__get-page", "docs__search", "docs____proto__"];
    const tools = [...ids, "__proto__", "flow.then", "constructor.call"].map((id) => tool(id));
    tools.push(tool("delegate__x", { source: "engine" }), tool("a__b", { name: "a__b_2" }), tool("a.b"));
    expect(await run(isolate, `return ${path}()`, { tools })).toEqual({ output: name, logs: [] });
  });

  test.each([
    ["sdk.orders.refnd", "Did you mean sdk.orders.refund?"],
    ["sdk.order.refund", "Did you mean sdk.orders.refund?"],
    ["sdk.orders", "It has sdk.orders.get, sdk.orders.refund."],
    ["sdk.launch.missiles", "It has sdk.docs.search, "],
  ])("explains that it lacks %s", async (path, advice) => {
    const { error } = await run(isolate, `await ${path}({})`);
    expect(error).toMatchObject({ code: "UNKNOWN_TOOL", message: expect.stringContaining(advice) });
  });

  test("issues all the calls of a Promise.all at once, and takes their answers in any order", async () => {
    const program = await start(isolate, "return Promise.all([1, 2].map(async (n) => sdk.orders.get({ n })))");
    expect((await program.advance()).requests).toEqual([
      { id: 0, type: "call", tool: "orders__get", input: { n: 1 } },
      { id: 1, type: "call", tool: "orders__get", input: { n: 2 } },
    ]);
    expect(await program.advance({ id: 1, output: "b", now: 0 })).toEqual({ requests: [] });
    expect((await program.advance({ id: 0, output: "a", now: 0 })).outcome.output).toEqual(["a", "b"]);
  });

  test("lets a requestable denial be requested, once", async () => {
    const code = `try { await sdk.orders.refund() } catch (error) {
      const first = error.request("Lost.")
      return [error instanceof Error, error.code, error.message, first === error.request("Again."), await first]
    }`;
    const program = await start(isolate, code);
    await program.advance();
    const asked = await program.advance({ id: 0, error: { code: "DENY_REQUESTABLE", message: "Ask." }, now: 0 });
    expect(asked).toEqual({ requests: [{ id: 1, type: "request", call: 0, reason: "Lost." }] });
    const { outcome } = await program.advance({ id: 1, output: "done", now: 0 });
    expect(outcome.output).toEqual([true, "DENY_REQUESTABLE", "Ask.", true, "done"]);
  });

  test("gives a plain denial no request, and keeps its code and line when it is uncaught", async () => {
    const program = await start(isolate, "\nawait sdk.read().catch((e) => { console.log(e.request); throw e })");
    await program.advance();
    const { outcome } = await program.advance({ id: 0, error: { code: "DENIED", message: "No.", hint: "H." }, now: 0 });
    expect(outcome).toEqual({
      error: { code: "DENIED", message: expect.stringContaining("No.\n  at line 2: await sdk.read()"), hint: "H." },
      logs: ["undefined"],
    });
  });
});

describe("determinism", () => {
  test("the clock moves only with deliveries", async () => {
    const code = "const before = Date.now(); await sdk.read(); return [before, new Date().toISOString()]";
    const program = await start(isolate, code, { now: 1234 });
    await program.advance();
    expect((await program.advance({ id: 0, now: 86_400_001 })).outcome.output).toEqual([
      1234,
      "1970-01-02T00:00:00.001Z",
    ]);
  });

  test("seeds that differ only in a fraction or a high bit give different numbers", async () => {
    const draws = new Set();
    for (const seed of [0, 0.5, 2 ** 32]) draws.add((await run(isolate, "return Math.random()", { seed })).output);
    expect([...draws].filter((draw) => draw >= 0 && draw < 1)).toHaveLength(3);
  });

  test("the same deliveries in the same order give the same requests and outcome", async () => {
    const statement = fc.constantFrom(
      "seen.push(await call())",
      "seen.push(await Promise.race([call(), call()]))",
      "seen.push(await Promise.all([call(), call(), call()]))",
      "if (Math.random() < 0.5) await call()",
      "call().then((value) => seen.push(value))",
      "console.log(Date(), seen.length); await null",
    );
    const prelude = `const seen = []
      const call = () => sdk.read({ r: Math.random(), t: Date.now(), n: seen.length })
        .catch((error) => error.request?.(error.message) ?? error.code).catch(String)`;
    const choices = fc.array(fc.nat(), { minLength: 1, maxLength: 10 });
    const other = quickJsIsolate();

    async function transcript(machine, code, seed, picks) {
      const program = await start(machine, code, { seed });
      const steps = [await program.advance()];
      const waiting = [...steps[0].requests];
      while (!steps.at(-1).outcome) {
        const pick = picks[steps.length % picks.length];
        const [{ id }] = waiting.splice(pick % waiting.length, 1);
        const code = ["DENIED", "DENY_REQUESTABLE"][pick % 5];
        steps.push(
          await program.advance({ id, now: pick, ...(code ? { error: { code, message: "m" } } : { output: id }) }),
        );
        waiting.push(...steps.at(-1).requests);
      }
      return steps;
    }

    const property = fc.asyncProperty(fc.array(statement), fc.integer(), choices, async (lines, seed, picks) => {
      const code = [prelude, ...lines, "return seen"].join(";\n");
      const first = await transcript(isolate, code, seed, picks);
      expect(first.at(-1).outcome.error).toBeUndefined();
      expect(await transcript(other, code, seed, picks)).toEqual(first);
      const ids = first.flatMap(({ requests }) => requests.map(({ id }) => id));
      expect(ids).toEqual([...ids.keys()]);
    });
    await fc.assert(property, { seed: 6, numRuns: 60 }).finally(() => other.close());
  });
});
