// What runs is what was approved.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { memoryStore } from "@reins/store-memory";
import { assertReplays } from "@reins/testkit";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { setUp } from "../cli/fixtures.ts";
import { project } from "../support/cli.ts";
import { echo, manifest, ofType, prompt, testHost } from "../support/host.ts";

const write = (content) => ({ id: "save", type: "tool", tool: "write", input: { path: "notes.md", content } });
const edit = (old, replacement) => ({ name: "edit", input: { path: "notes.md", old, new: replacement } });
const notesIn = (folder) => readFileSync(join(folder, "notes.md"), "utf8");
const setNotes = (folder, text) => writeFileSync(join(folder, "notes.md"), text);

describe("a file that changes while its write waits", () => {
  test.each([
    ["gains a line", { "notes.md": "one\n" }],
    ["is created", {}],
  ])("%s: the command asks again, with the new diff", async (_how, files) => {
    const { run, json, cwd } = await setUp({ "a.yaml": manifest([write("new\n")]), ...files });
    await run("run", "a.yaml", "--run-id", "r1");
    setNotes(cwd, "one\nmine\n");

    const asked = await run("approve", (await json("approvals"))[0].id, "--resume");

    expect([asked.code, notesIn(cwd)]).toEqual([3, "one\nmine\n"]);
    expect(asked.stderr).toMatch(/asked again, since the file changed.*-mine/s);
    expect((await run("approve", (await json("approvals"))[0].id, "--resume")).code).toBe(0);
    expect(notesIn(cwd)).toBe("new\n");
    expect((await run("replay", "r1")).code).toBe(0);
  });

  test("is noticed in a file that no diff can show, and when the answer is given in place", async () => {
    const workspace = project({ "notes.md": Buffer.from([0, 1, 2]) });
    const { run } = await testHost(echo, { workspace });
    let asks = 0;
    const ask = async () => {
      if (++asks === 1) setNotes(workspace, Buffer.from([0, 1, 3]));
      return { approved: asks === 1 };
    };

    expect((await run(manifest([write("new")]), { ask })).error.code).toBe("DENIED");
    expect([asks, notesIn(workspace)]).toEqual([2, "\x00\x01\x03"]);
  });

  test("two edits that are approved together both run, unless someone else has changed the file", async () => {
    for (const isTouched of [false, true]) {
      const workspace = project({ "notes.md": "a\nb\n" });
      const { run, resume, host } = await testHost([{ calls: [edit("a", "x"), edit("x\nb", "y")] }, "Done."], {
        workspace,
      });
      const { runId, approvals } = await run(manifest([prompt("fix", "Fix it.", { tools: ["edit"] })]));
      for (const { id } of approvals) await host.approve(id);
      if (isTouched) setNotes(workspace, "a\nb\nmine\n");

      const result = await resume(runId);

      expect([result.approvals?.length, notesIn(workspace)]).toEqual(
        isTouched ? [2, "a\nb\nmine\n"] : [undefined, "y\n"],
      );
    }
  });

  test("whatever the order of changes and answers, a write replaces only what its last approval showed", async () => {
    const moves = fc.array(fc.constantFrom("A", "B", "remove", "approve", "deny", "resume"), {
      maxLength: 12,
      size: "max",
    });
    const workspace = project();
    const { run, resume, host } = await testHost(echo, { workspace });
    const current = () => (existsSync(join(workspace, "notes.md")) ? notesIn(workspace) : undefined);
    const property = fc.asyncProperty(moves, async (sequence) => {
      setNotes(workspace, "A");
      const { runId, approvals } = await run(manifest([write("new")]));
      let question = { id: approvals[0].id, shown: "A", answer: undefined };
      for (const move of [...sequence, "resume"]) {
        if (move === "remove") rmSync(join(workspace, "notes.md"), { force: true });
        else if (move.length === 1) setNotes(workspace, move);
        else if (move !== "resume") question.answer ??= await host[move](question.id).then(() => move);
        if (move !== "resume") continue;
        const before = current();
        const result = await resume(runId);
        const mayWrite = question.answer === "approve" && question.shown === before;
        expect(current()).toBe(mayWrite ? "new" : before);
        if (result.status !== "suspended") {
          expect(result.status).toBe(mayWrite ? "completed" : "failed");
          break;
        }
        if (question.answer) question = { id: result.approvals[0].id, shown: before, answer: undefined };
      }
    });
    await fc.assert(property, { seed: 14, numRuns: 60 });
  });
});

describe("an Action that changes while its call waits", () => {
  const payment = manifest([prompt("settle", "Pay.", { tools: ["pa*"] })]);
  const script = [{ calls: [{ name: "pay", input: { amount: 50 } }] }, "Done."];

  /** Hosts on one store, as after each deploy. */
  function deployments() {
    const store = memoryStore();
    const paid = [];
    const deploy = (fields) => {
      const pay = { name: "pay", kind: "write", run: (input) => paid.push(input), ...fields };
      const actions = [{ name: "pause", kind: "read", run: () => null }, ...(fields ? [pay] : [])];
      return testHost(script, { store, actions });
    };
    const approveUnder = async (fields) => {
      const { run, host } = await deploy(fields);
      const { runId, approvals } = await run(payment);
      await host.approve(approvals[0].id);
      return { runId, approval: approvals[0] };
    };
    return { deploy, approveUnder, paid };
  }

  const amount = z.object({ amount: z.number() });
  const inCurrency = (currency) => amount.extend({ currency: z.string().default(currency) });

  test.each([
    ["is added", amount, undefined],
    ["changes", inCurrency("USD"), { amount: 50, currency: "USD" }],
  ])("asks again if a default %s", async (_how, input, firstShown) => {
    const { deploy, approveUnder, paid } = deployments();
    const { runId, approval } = await approveUnder({ input });
    expect(approval.premises.resolvedInput).toEqual(firstShown);
    const { resume, host } = await deploy({ input: inCurrency("EUR") });

    const { approvals } = await resume(runId);

    expect(paid).toEqual([]);
    expect(approvals).toMatchObject([{ input: { amount: 50 }, premises: { resolvedInput: { currency: "EUR" } } }]);
    await host.approve(approvals[0].id);
    expect((await resume(runId)).status).toBe("completed");
    expect(paid).toEqual([{ amount: 50, currency: "EUR" }]);
    await assertReplays(host, runId);
  });

  test("stops if the Action has gone, and goes on after a rollback", async () => {
    const { deploy, approveUnder, paid } = deployments();
    const { runId } = await approveUnder({ input: amount });

    expect(await (await deploy(undefined)).resume(runId)).toMatchObject({
      status: "failed",
      error: { code: "TOOL_MISSING" },
    });

    const { resume, host } = await deploy({ input: amount });
    expect((await resume(runId)).status).toBe("completed");
    expect(paid).toEqual([{ amount: 50 }]);
    await assertReplays(host, runId);
  });

  test("warns if the Action no longer takes those arguments", async () => {
    const { deploy, approveUnder, paid } = deployments();
    const { runId } = await approveUnder({ input: amount });
    const { events } = await (await deploy({ input: amount.extend({ payee: z.string() }) })).resume(runId);
    expect([paid, ofType(events, "notice")]).toMatchObject([[], [{ message: expect.stringContaining("did not run") }]]);
  });

  test("asks again if its dry run differs, but not for a time or an id", async () => {
    let fee = 1;
    const fields = {
      input: amount.extend({ reference: z.string().default(() => crypto.randomUUID()) }),
      dryRun: () => `A fee of ${fee}, at ${Math.floor(Date.now() / 1000)}.`,
    };
    const { deploy, approveUnder, paid } = deployments();
    const { runId } = await approveUnder(fields);
    const { resume, host } = await deploy(fields);
    fee = 9;

    const { approvals } = await resume(runId);
    expect([paid, approvals[0].preview]).toEqual([[], expect.stringContaining("A fee of 9")]);
    await host.approve(approvals[0].id);

    const { status, events } = await resume(runId);
    expect([status, paid.length]).toEqual(["completed", 1]);
    expect(ofType(events, "notice")).toMatchObject([{ message: expect.stringContaining("does not bind them") }]);
  });

  test.each([
    ["compact JSON", (fee) => JSON.stringify({ fee, quotedAt: new Date() })],
    ["a URL", (fee) => `https://pay.example.com/acct-${fee}/${crypto.randomUUID()}?at=${Date.now()}`],
  ])("a time or an id in %s unbinds nothing beside it", async (_form, quote) => {
    let fee = 1;
    const fields = { input: amount, dryRun: () => quote(fee) };
    const { deploy, approveUnder, paid } = deployments();
    const { runId } = await approveUnder(fields);
    const { resume, host } = await deploy(fields);
    fee = 9;

    const { approvals } = await resume(runId);

    expect(paid).toEqual([]);
    await host.approve(approvals[0].id);
    expect((await resume(runId)).status).toBe("completed");
  });

  describe("under an approval that version 0.1.0 stored", () => {
    // It waits to pay, with a default currency of USD.
    async function stored(currency) {
      const paid = [];
      const actions = [{ name: "pay", kind: "write", input: inCurrency(currency), run: (input) => paid.push(input) }];
      const { host, resume } = await testHost(script, { actions });
      await host.import(join(import.meta.dirname, "fixtures/payment-0.1.0.jsonl"));
      await host.approve((await host.approvals())[0].id);
      return { paid, result: await resume("payment") };
    }

    test("runs if nothing has changed", async () => {
      expect(await stored("USD")).toMatchObject({ paid: [{ currency: "USD" }], result: { status: "completed" } });
    });

    test("asks again if a default has", async () => {
      expect(await stored("EUR")).toMatchObject({ paid: [], result: { status: "suspended" } });
    });
  });
});
