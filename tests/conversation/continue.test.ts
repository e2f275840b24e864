import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { memoryStore } from "@reins/store-memory";
import { scriptedModel } from "@reins/testkit";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { deadEnd, harnesses, harnessNames, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { project, reins, start } from "../support/cli.ts";
import { projectFrom } from "../support/docs.ts";
import { fullAuto, ofType, policyWith, testHost } from "../support/host.ts";
import { callsWork, helper, image, linesOf, pixel, work } from "./support.ts";

const manual = policyWith({ approval: "manual" });
const worksIfTold = ({ prompt, messages }) =>
  prompt === "Work." && messages.at(-1).role === "user" ? callsWork : `Re: ${prompt.slice(0, 20)}`;
const notRun = expect.stringMatching(/^tool: .*not run/);

async function talker(script = worksIfTold, options = {}) {
  const opened = await testHost(script, { policy: fullAuto, actions: [work()], ...options });
  const { host, model } = opened;
  return {
    ...opened,
    say: async (query, runId, earlier?, more = {}) =>
      (await host.runExpert(helper, query, { runId, continue: earlier, ...more })).result(),
    lastRequest: () => linesOf(model.requests.at(-1)?.messages),
  };
}

async function exported(host, runId, edit = (lines: string[]) => lines) {
  const file = join(project(), "run.jsonl");
  writeFileSync(file, edit(await Array.fromAsync(host.export(runId))).join(""));
  return file;
}

describe("a follow-up", () => {
  test("stores only its own message, and its request begins with the whole of the one before, on any host", async () => {
    const store = memoryStore();
    const twoCalls = { reasoning: "Hmm.", text: "On it.", calls: [...callsWork.calls, ...callsWork.calls] };
    const first = await talker(({ turn }) => (turn === 1 ? twoCalls : "Done."), { store });
    await first.say([{ type: "text", text: "A unique start." }, image], "a");
    await first.say("{{ query }}", "b", "a");
    const second = await talker(worksIfTold, { store: Object.create(store) });

    await second.say("Third.", "c", "b");

    const requests = [...first.model.requests, ...second.model.requests].map(({ messages }) => messages);
    for (const [index, messages] of requests.entries()) {
      expect(requests.at(index + 1)?.slice(0, messages.length) ?? messages).toEqual(messages);
    }
    expect(second.lastRequest().slice(-3)).toEqual(["user: {{ query }}", "assistant: Done.", "user: Third."]);
    expect(second.lastRequest()[0]).toBe("user: A unique start. [image]");
    expect((await store.read("c")).join()).not.toContain("unique");
    expect(await second.host.replay("c")).toMatchObject({ matches: true });
  });

  test("has what was done before and after a move, and no reasoning of another model", async () => {
    const first = scriptedModel([{ ...callsWork, reasoning: "Signed." }]);
    const second = scriptedModel([{ text: "Done.", reasoning: "Mine." }]);
    const { host, say } = await talker([], { policy: manual, models: { default: first, second } });
    const { approvals } = await say("Work.", "a");
    await host.approve(approvals[0].id);
    await (await host.resume("a", { model: "second" })).result();

    await say("More.", "b", "a", { model: "second" });
    await say("Again.", "c", "b", { model: "second" });

    expect(linesOf(second.requests.at(-1)?.messages)).toEqual([
      "user: Work.",
      "assistant: work()",
      "tool: worked",
      "assistant: Done.",
      "user: More.",
      "assistant: Done. [reasoning]",
      "user: Again.",
    ]);
    expect(await host.replay("c")).toMatchObject({ matches: true });
  });

  test("of a suspended run tells that its call was not run, takes its unread messages, and ends it", async () => {
    const during = vi.fn();
    const { host, say, lastRequest } = await talker(worksIfTold, { policy: manual, actions: [work(during)] });
    const { approvals } = await say("Work.", "a");
    await host.send("a", "Carefully.");
    expect((await host.conversation("a")).runs).toMatchObject([{ messages: [{}, {}], unread: [{ role: "user" }] }]);

    await say("Never mind.", "b", "a");

    expect(lastRequest()).toEqual([
      "user: Work.",
      "assistant: work()",
      notRun,
      "user: Carefully.",
      "user: Never mind.",
    ]);
    expect(await host.approvals()).toEqual([]);
    await expect(host.approve(approvals[0].id)).rejects.toMatchObject({ code: "APPROVAL_NOT_FOUND" });
    await expect(host.resume("a")).rejects.toThrow("continued by run b");
    expect(await host.recover()).toEqual([]);
    expect(during).not.toHaveBeenCalled();
    for (const id of ["a", "b"]) expect(await host.replay(id)).toMatchObject({ matches: true });
  });

  test("that is refused, or is a dry run, leaves the earlier run as it was", async () => {
    const { host, say } = await talker(worksIfTold, { policy: manual });
    await say("Work.", "a");

    await expect(say("Go.", "a", "a")).rejects.toMatchObject({ code: "RUN_EXISTS" });
    await expect(say("Go.", "b", "a", { runtime: "no such" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
    await say("Go.", "dry", "a", { dryRun: true });

    expect(await host.get("a")).toMatchObject({ status: "suspended", approvals: [{}] });
    expect(await host.conversation("a")).toMatchObject({ latest: "a" });
  });

  test("of a failed run has its question, and one of a live run is refused", async () => {
    let refusal: unknown;
    const { say, lastRequest } = await talker(async ({ prompt }) => {
      if (prompt !== "Fail.") return "Done.";
      refusal = await say("Now.", "early", "a").catch((error) => error);
      return { status: 400 };
    });
    expect(await say("Fail.", "a")).toMatchObject({ status: "failed" });

    await say("Again.", "b", "a");

    expect(refusal).toMatchObject({ code: "RUN_BUSY", hint: expect.stringContaining("reins send a") });
    expect(lastRequest()).toEqual(["user: Fail.", "user: Again."]);
  });

  test("and a resume never both go ahead, however they race", async () => {
    const inner = memoryStore();
    let pauses: number[] = [];
    const store = Object.create(inner);
    for (const method of ["get", "acquire", "read"]) {
      store[method] = async (...args) => {
        const ms = pauses.pop();
        if (ms) await delay(ms);
        return inner[method](...args);
      };
    }
    const during = vi.fn();
    const { host, say } = await talker(worksIfTold, { store, policy: manual, actions: [work(during)] });
    const winners = new Set<string>();

    const race = fc.asyncProperty(fc.nat(25), fc.array(fc.nat(3), { maxLength: 12 }), async (after, storePauses) => {
      during.mockClear();
      const { runId, approvals } = await say("Work.", undefined);
      await host.approve(approvals[0].id);
      pauses = [...storePauses];
      const resuming = delay(after).then(async () => (await host.resume(runId)).result());
      const [, followUp] = await Promise.allSettled([resuming, say("Stop.", undefined, runId)]);
      pauses = [];

      winners.add(during.mock.calls.length > 0 ? "resume" : "follow-up");
      if (followUp.status === "rejected") return void expect(followUp.reason.code).toBe("RUN_BUSY");
      const { runs } = await host.conversation(followUp.value.runId);
      expect(runs[0]?.status).toBe(during.mock.calls.length > 0 ? "completed" : "cancelled");
    });
    await fc.assert(race, { seed: 18, numRuns: 25 });
    expect(winners.size).toBe(2);
  });

  test("of a run that was killed in a write is told that the write is in doubt", async () => {
    const server = await modelServer(({ turn }) =>
      turn === 1
        ? {
            calls: [
              { name: "slow", input: {} },
              { name: "slow", input: {} },
            ],
          }
        : "Checked.",
    );
    const cwd = project({
      "reins.config.mjs": `export default {
        providers: { scripted: { type: "openai-compatible", baseUrl: "${server.url}" } },
        models: { default: "scripted/model" },
        policy: ${JSON.stringify(fullAuto)},
        experts: [{ key: "helper", instruction: "Help.", tools: ["slow"] }],
        actions: [{ name: "slow", kind: "write", run: () => process.kill(process.pid, "SIGKILL") }],
      };`,
      "notes.md": Buffer.from("\ufeffCafé", "utf16le"),
    });
    expect((await start(["run", "helper", "Go.", "--run-id", "a"], { cwd }).result).signal).toBe("SIGKILL");

    const result = await reins(["run", "helper", "Well?", "--continue", "a", "--attach", "notes.md"], { cwd });

    expect(result).toMatchObject({ code: 0, stdout: "Checked.\n" });
    const sent = JSON.stringify(server.requests.at(-1)?.body);
    expect(sent).toMatch(/IN_DOUBT.*NOT_RUN.*Well\?.*Café/);
  });

  test("goes on from a summary, and does not pay for it again", async () => {
    const store = memoryStore();
    const model = scriptedModel(({ instructions }) => (instructions.startsWith("Summarise") ? "In short." : "Yes."));
    const models = { default: { model, contextWindow: 8000 } };
    const summaries = () => model.requests.filter(({ instructions }) => instructions.startsWith("Summarise")).length;
    const { say } = await talker([], { store, models });
    let count = 0;
    await say("Start.", "r0");
    while (summaries() === 0) await say("words ".repeat(500), `r${count + 1}`, `r${count++}`);
    const shortened = model.requests.at(-1)?.messages ?? [];
    const other = await talker([], { store: Object.create(store), models });

    await other.say("Short.", "x", `r${count}`);
    await other.say("Shorter.", "y", "x");

    expect(summaries()).toBe(1);
    expect(model.requests.at(-1)?.messages.slice(0, -4)).toEqual(shortened);
    expect((await other.host.conversation("y")).runs.flatMap(({ messages }) => messages)).toHaveLength(2 * (count + 3));
    for (const id of [`r${count}`, "y"]) expect(await other.host.replay(id)).toMatchObject({ matches: true });
  });

  test("is not sent what has since become a secret, and an attachment with one is refused", async () => {
    const secret = "sk-live-0123456789abcdef";
    const store = memoryStore();
    await (await talker(worksIfTold, { store })).say(`The key is ${secret}.`, "a");
    vi.stubEnv("OPENAI_API_KEY", secret);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { say, lastRequest } = await talker(worksIfTold, { store });

    await say("Again.", "b", "a");

    expect(lastRequest()[0]).toBe("user: The key is [redacted].");
    const file = { type: "file", name: ".env", mediaType: "text/plain", data: btoa(secret) };
    await expect(say([file], "c")).rejects.toThrow('".env" (text/plain) holds one of the host\'s secrets');
  });

  test.each([
    ["second", []],
    ["third", ["user: Again.", "assistant: work()", notRun]],
  ])("goes on from the %s run of a conversation that 0.1.0 stored", async (id, more) => {
    const { host, say, lastRequest } = await talker();
    await host.import(join(import.meta.dirname, `fixtures/0.1.0-${id}.jsonl`));

    await say("Who am I?", "next", id);

    const stored = ["user: My name is Ada.", "assistant: Noted.", "user: Work.", "assistant: work()", "tool: worked"];
    expect(lastRequest()).toEqual([...stored, "assistant: Noted.", ...more, "user: Who am I?"]);
    for (const each of [id, "next"]) expect(await host.replay(each)).toMatchObject({ matches: true });
  });
});

describe("a conversation", () => {
  async function threeRuns(options = {}) {
    const opened = await talker();
    await opened.say("One.", "a", undefined, options);
    await opened.say("Work.", "b", "a");
    await opened.say("Three.", "c", "b");
    return opened;
  }

  test("is read as one thread, whose newest run is found from any of them", async () => {
    const { host } = await threeRuns();

    const { id, latest, runs } = await host.conversation("b");

    expect({ id, latest }).toEqual({ id: "a", latest: "c" });
    expect(runs.map((run) => [run.id, run.status, ...linesOf(run.messages)])).toEqual([
      ["a", "completed", "user: One.", "assistant: Re: One."],
      ["b", "completed", "user: Work.", "assistant: work()", "tool: worked", "assistant: Re: Work."],
    ]);
    expect(ofType(await Array.fromAsync(host.events("b")), "run.started")).toMatchObject([{ continues: "a" }]);
  });

  test("is held as the manual's program shows", async () => {
    const server = await modelServer(["The Baltic.", "Not very."]);
    const cwd = projectFrom("docs/conversations.md");
    const providers = { scripted: { type: "openai-compatible", baseUrl: server.url } };
    writeFileSync(join(cwd, "reins.config.yaml"), JSON.stringify({ providers, models: { default: "scripted/model" } }));

    const result = await reins(["talk.js"], { cwd, command: [process.execPath, "--conditions=@reins/source"] });

    expect(result).toMatchObject({ code: 0, stdout: "Name a sea.\nHow deep is it?\n" });
  });

  test("is forked with all that came before", async () => {
    const { host, lastRequest } = await threeRuns();
    const original = lastRequest();

    await (await host.fork("c", { from: "helper", runId: "again" })).result();

    expect(lastRequest()).toEqual(original);
    expect((await host.conversation("again")).runs.map(({ id }) => id)).toEqual(["a", "b", "again"]);
  });

  test("is exported whole, replays from the file, and goes on where it is imported, in one piece or two", async () => {
    const { host } = await threeRuns();
    const file = await exported(host, "c");
    const other = await talker();

    expect(await other.host.replay(file)).toMatchObject({ runId: "c", matches: true });
    await other.host.import(await exported(host, "b"));
    expect(await other.host.import(file)).toMatchObject({ id: "c" });
    await other.say("Four.", "d", (await other.host.conversation("a")).latest);

    expect(other.lastRequest()).toHaveLength(9);
    await expect(other.host.import(file)).rejects.toMatchObject({ code: "RUN_EXISTS" });
  });

  test("is not imported in part, nor joined to another tenant's run of the same id", async () => {
    const { host } = await threeRuns({ principal: { id: "ada", tenant: "acme" } });
    const other = await talker();
    await other.say("Private.", "a", undefined, { principal: { id: "bob", tenant: "globex" } });
    const lastRunOnly = (lines: string[]) => lines.slice(0, lines.findIndex((line) => line.startsWith('{"end"')) + 1);
    const acme = other.host.forTenant("acme");

    await expect(acme.import(await exported(host, "b", lastRunOnly))).rejects.toThrow("lacks the start");
    await expect(acme.import(await exported(host, "b"))).rejects.toMatchObject({ code: "RUN_EXISTS" });
    await expect(acme.runExpert(helper, "Go.", { continue: "a" })).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });

    expect(await acme.runs()).toEqual([]);
  });

  test("is pruned only once none of its runs is kept", async () => {
    const { host, say } = await talker(worksIfTold, { policy: manual });
    await say("Alone.", "alone");
    await say("One.", "a");
    await say("Two.", "b", "a");
    await say("Work.", "c", "b");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
    onTestFinished(() => void vi.useRealTimers());

    expect(await host.prune({ olderThanMs: 0 })).toEqual(["alone"]);
    await host.cancel("c");
    expect(await host.prune({ olderThanMs: 0 })).toEqual(["c", "b", "a"]);
  });
});

describe.runIf(hasHarnesses)("on real harnesses", () => {
  test("a conversation goes from a waiting call on each to the next, with an image, and past a PDF", async () => {
    const server = await modelServer(({ tools }) => ({
      calls: [{ name: tools.find((tool) => tool.endsWith("work")), input: {} }],
    }));
    const { env } = await deadEnd();
    const entries = harnessNames.map((name) => [name, { command: harnesses[name].command, provider: "scripted", env }]);
    const { say, lastRequest } = await talker(worksIfTold, {
      policy: manual,
      providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
      runtimes: Object.fromEntries(entries),
    });
    const pdf = { type: "file", name: "a.pdf", mediaType: "application/pdf", data: pixel };
    await say([{ type: "text", text: "Read this." }, pdf], "native");

    let earlier = "native";
    for (const runtime of harnessNames) {
      await expect(say([pdf], runtime, earlier, { runtime })).rejects.toThrow(`cannot be given to ${runtime}`);
      const result = await say([{ type: "text", text: `On ${runtime}.` }, image], runtime, earlier, { runtime });

      expect(result).toMatchObject({ status: "suspended", reason: "approval" });
      const sent = linesOf(server.requests.at(-1)?.messages).join("\n");
      expect(sent).toMatch(new RegExp(`Read this.*cannot be shown.*On ${runtime}\\..*\\[image\\]`, "s"));
      earlier = runtime;
    }
    await say("And now?", "end", earlier);
    expect(lastRequest().filter((line) => line.includes("not run"))).toHaveLength(3);
  });
});
