import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { quickJsIsolate } from "../src/index.ts";
import { run, start } from "./support.ts";

const quick = quickJsIsolate({ cpuTimeMs: 300 });
const small = quickJsIsolate({ cpuTimeMs: 60_000, memoryBytes: 32 * 2 ** 20, maxCalls: 5, maxResultBytes: 1000 });
afterAll(() => Promise.all([quick.close(), small.close()]));

test.each([
  ["an endless loop", quick, "for (;;) try { for (;;); } catch {}", "CPU_LIMIT"],
  ["an endless chain of promises", quick, "for (;;) await null", "CPU_LIMIT"],
  ["a catastrophic regular expression", quick, "/(a+)+$/.test('a'.repeat(60) + 'b')", "CPU_LIMIT"],
  ["a built-in that never looks at the time", quick, "[].indexOf.call({ length: 2 ** 50 }, 1)", "CPU_LIMIT"],
  ["time spread over calls", quick, "for (;;) { for (let i = 0; i < 1e5; i++); await sdk.read() }", "CPU_LIMIT"],
  ["endless allocation", small, "const all = []; for (;;) all.push({ n: all.length })", "MEMORY_LIMIT"],
  ["one large allocation", small, "new Uint8Array(1e8)", "MEMORY_LIMIT"],
  ["endless recursion", small, "const f = () => f() + 1; f()", "STACK_OVERFLOW"],
  ["endless async recursion", small, "const f = async () => { await f() }; await f()", "STACK_OVERFLOW"],
  ["code nested too deeply", small, `${"(".repeat(50_000)}1${")".repeat(50_000)}`, "STACK_OVERFLOW"],
  ["too many calls", small, "for (let i = 0; i < 6; i++) await sdk.read()", "CALL_LIMIT"],
  ["a large input", small, "await sdk.read('x'.repeat(4.2e6))", "INPUT_LIMIT"],
  ["a deep input", small, "let a = []; for (let i = 0; i < 100; i++) a = [a]; await sdk.read(a)", "INPUT_LIMIT"],
  ["a large result", small, "return 'é'.repeat(500)", "RESULT_LIMIT"],
  ["long code", small, `/*${"x".repeat(300_000)}*/`, "CODE_LIMIT"],
])("%s ends the program, uncaught, and the next one runs", async (_name, isolate, code, limit) => {
  const outcome = await run(isolate, `try { ${code} } catch { console.log("caught"); return "caught" }`);
  expect(outcome).toMatchObject({ error: { code: `PROGRAM_${limit}` }, logs: [] });
  expect((await run(isolate, "return 1")).output).toBe(1);
});

test("a program may go right up to its limits", async () => {
  const code = `for (let i = 0; i < 5; i++) await sdk.read("[".repeat(200))
    for (let i = 0; i < 200; i++) new Uint8Array(1e6)
    const depth = (n) => (n ? depth(n - 1) + 1 : 0)
    return "x".repeat(depth(998))`;
  expect((await run(small, code)).output).toHaveLength(998);
});

test("a batch that breaks a limit issues none of its calls, and keeps its logs", async () => {
  const program = await start(small, "console.log('before'); for (let i = 0; i < 6; i++) sdk.read()");
  expect(await program.advance()).toMatchObject({
    requests: [],
    outcome: { error: { code: "PROGRAM_CALL_LIMIT" }, logs: ["before"] },
  });
});

test("an answer too large for the program's memory ends it", async () => {
  const program = await start(small, "await sdk.read().catch(() => {})");
  await program.advance();
  const { outcome } = await program.advance({ id: 0, output: "x".repeat(40e6), now: 0 });
  expect(outcome.error.code).toBe("PROGRAM_MEMORY_LIMIT");
});

test("unanswered calls count as the memory that their inputs take, and not as their length", async () => {
  const isolate = quickJsIsolate({ cpuTimeMs: 60_000, memoryBytes: 16 * 2 ** 20 });
  onTestFinished(() => isolate.close());
  const sendSixTimes = (input) => `const input = ${input}; for (let i = 0; i < 6; i++) sdk.read(input); return 1`;
  expect((await run(isolate, sendSixTimes("Array(1e5).fill({})"))).error.code).toBe("PROGRAM_MEMORY_LIMIT");
  expect((await run(isolate, sendSixTimes("'{},'.repeat(1e5)"))).output).toBe(1);
});

test("logs are cut off, and say so", async () => {
  const { logs, output } = await run(small, "for (let i = 0; i < 1e5; i++) console.log('line', i); return 1");
  expect(output).toBe(1);
  expect(logs.join("\n").length).toBeLessThan(17_000);
  expect(logs.at(-1)).toContain("The log stops here");
});

test.each([{ memoryBytes: 1000 }, { cpuTimeMs: Number.NaN }, { maxCall: 1 }])("the limits %o are refused", (limits) => {
  expect(() => quickJsIsolate(limits)).toThrow(expect.objectContaining({ code: "INVALID_INPUT" }));
});

test("a busy program stalls no other, and its signal stops it", async () => {
  const controller = new AbortController();
  const program = await start(small, "await sdk.read(); for (;;);", { signal: controller.signal });
  await program.advance();
  const busy = program.advance({ id: 0, now: 0 });
  expect((await run(small, "return 1")).output).toBe(1);
  controller.abort(new Error("Cancelled."));
  await expect(busy).rejects.toThrow("Cancelled.");
  expect((await run(small, "return 2")).output).toBe(2);
});

test("closing the isolate stops a busy program", async () => {
  const isolate = quickJsIsolate({ cpuTimeMs: 60_000 });
  const stopped = expect((await start(isolate, "for (;;);")).advance()).rejects.toThrow("disposed");
  await isolate.close();
  await stopped;
});

test("more programs than threads can wait at once, and each goes on from where it was", async () => {
  const isolate = quickJsIsolate();
  onTestFinished(() => isolate.close());
  const code = "const r = Math.random(); console.log('once'); return [await sdk.read(r), await sdk.read(), r]";
  const waiting = [];
  for (let seed = 0; seed < 20; seed++) {
    const program = await start(isolate, code, { seed });
    const { requests } = await program.advance();
    await program.advance({ id: 0, output: seed, now: 0 });
    waiting.push({ program, seed, random: requests[0].input });
  }
  expect(process.report.getReport().workers.length).toBeLessThan(20);
  for (const { program, seed, random } of waiting) {
    expect(await program.advance({ id: 1, output: "b", now: 0 })).toEqual({
      requests: [],
      outcome: { output: [seed, "b", random], logs: ["once"] },
    });
  }
});

test("a host with its own flags and time zone runs a program in UTC, prints nothing else, and exits", async () => {
  const script = `
    import { quickJsIsolate } from ${JSON.stringify(new URL("../src/index.ts", import.meta.url))};
    import { run, start } from ${JSON.stringify(new URL("support.ts", import.meta.url))};
    const isolate = quickJsIsolate();
    await (await start(isolate, "await sdk.read()")).advance();
    console.log((await run(isolate, "return [new Date(0).getHours(), +new Date(1970, 0, 1)] as number[]")).output.join());`;
  const flags = ["--conditions=@reins/source", "--input-type=module", "--eval", script];
  const printed = await promisify(execFile)(process.execPath, flags, { env: { TZ: "Asia/Tokyo" } });
  expect(printed).toEqual({ stdout: "0,0\n", stderr: "" });
});
