import { setTimeout as delay } from "node:timers/promises";
import { memoryStore } from "@reins/store-memory";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { deadEnd, harnesses, harnessNames, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { project, reins, start } from "../support/cli.ts";
import { harnessName, scriptedHarness } from "../support/harness.ts";
import { fullAuto, manifest, ofType, policyWith, prompt, testHost } from "../support/host.ts";
import { callsWork, helper, image, linesOf, pixel, work } from "./support.ts";

const runId = "talk";
const workThenAnswer = ({ results }) => (results.length === 0 ? callsWork : "Done.");

describe("a message to a live run", () => {
  test("is read at the next turn, in order and as text, also when another host sent it, and the run replays", async () => {
    const store = memoryStore();
    const { host: other } = await testHost([], { store });
    const during = async () => {
      await other.send(runId, "Use {{ query }}.", { by: "ada" });
      await other.send(runId, [{ type: "text", text: "Like this." }, image]);
    };
    const { host, model } = await testHost(workThenAnswer, { store, policy: fullAuto, actions: [work(during)] });

    await (await host.runExpert(helper, "Go.", { runId })).result();

    expect(linesOf(model.requests[1]?.messages)).toEqual([
      "user: Go.",
      "assistant: work()",
      "tool: worked",
      "user: Use {{ query }}.",
      "user: Like this. [image]",
    ]);
    const received = ofType(await Array.fromAsync(host.events(runId)), "message.received");
    expect(received).toMatchObject([{ index: 0, by: "ada", turn: 2 }, { index: 1 }]);
    expect(await host.replay(runId)).toMatchObject({ matches: true });
  });

  test("keeps its place when the run is resumed, and a suspended run gets one", async () => {
    const script = ({ results }) => (results.length < 2 ? callsWork : "Done.");
    const policy = policyWith({ approval: "manual" });
    const { host, model, resume } = await testHost(script, { policy, actions: [work()] });
    await (await host.runExpert(helper, "Go.", { runId })).result();

    for (const text of ["First.", "Second."]) {
      await host.send(runId, text);
      await host.approve((await host.approvals(runId))[0].id);
      await resume(runId);
    }

    const turn = ["assistant: work()", "tool: worked"];
    expect(model.requests).toHaveLength(3);
    expect(linesOf(model.requests[2]?.messages)).toEqual([
      "user: Go.",
      ...turn,
      "user: First.",
      ...turn,
      "user: Second.",
    ]);
    expect(await host.replay(runId)).toMatchObject({ status: "completed", matches: true });
  });

  test("that comes as the model gives its last answer gets another turn", async () => {
    const { host, model } = await testHost(
      async ({ turn }) => {
        if (turn === 1) await host.send(runId, "One more thing.");
        return `Answer ${turn}.`;
      },
      { actions: [work()] },
    );

    const result = await (await host.runExpert(helper, "Go.", { runId })).result();

    expect(result).toMatchObject({ output: "Answer 2." });
    expect(linesOf(model.requests[1]?.messages)).toEqual([
      "user: Go.",
      "assistant: Answer 1.",
      "user: One more thing.",
    ]);
    expect(await host.replay(runId)).toMatchObject({ matches: true });
  });

  test("that comes as a harness gives its last answer starts it again", async () => {
    const harness = scriptedHarness(async () => {
      if (harness.requests.length === 1) await host.send(runId, "One more thing.");
      return { text: `Answer ${harness.requests.length}.` };
    });
    const { host } = await testHost([], { actions: [work()], runtimes: { [harnessName]: harness } });

    await (await host.runExpert(helper, "Go.", { runId, runtime: harnessName })).result();

    const said = linesOf((await host.conversation(runId)).runs[0]?.messages);
    expect(said).toEqual(["user: Go.", "assistant: Answer 1.", "user: One more thing.", "assistant: Answer 2."]);
    expect(await host.replay(runId)).toMatchObject({ matches: true });
  });

  test("whose secret was redacted cannot have the mark written in its place, in a follow-up either", async () => {
    vi.stubEnv("OPENAI_API_KEY", "sk-live-0123456789abcdef");
    onTestFinished(() => void vi.unstubAllEnvs());
    const during = vi.fn();
    const { host, model } = await testHost(
      async ({ turn, messages }) => {
        if (turn === 1) return host.send(runId, "KEY=sk-live-0123456789abcdef").then(() => "Wait.");
        const call = { name: "work", input: { text: "KEY=[redacted]" } };
        return messages.at(-1)?.role === "user" ? { calls: [call] } : "Done.";
      },
      { policy: fullAuto, actions: [{ ...work(during), input: { type: "object" } }] },
    );

    await (await host.runExpert(helper, "Go.", { runId })).result();
    await (await host.runExpert(helper, "Try again.", { continue: runId })).result();

    const refused = expect.stringContaining("REDACTED_VALUE");
    expect(model.requests.at(-1)?.results.map((result) => JSON.stringify(result))).toEqual([refused, refused]);
    expect(during).not.toHaveBeenCalled();
  });

  test("is either read once or refused, however it races with the run's end", async () => {
    const inner = memoryStore();
    let pauses: number[] = [];
    const late =
      (method) =>
      async (...args) => {
        await delay(pauses.pop() ?? 0);
        return inner[method](...args);
      };
    const store = Object.assign(Object.create(inner), { post: late("post"), inbox: late("inbox") });
    const { host } = await testHost(["Done."], { store, actions: [work()] });
    const outcomes = new Set<string>();

    const waits = fc.array(fc.nat(12), { minLength: 1, maxLength: 4 });
    const race = fc.asyncProperty(waits, fc.array(fc.nat(4), { maxLength: 20 }), async (sendAfter, storePauses) => {
      pauses = [...storePauses];
      const run = await host.runExpert(helper, "Go.");
      const sends = await Promise.allSettled(sendAfter.map((ms) => delay(ms).then(() => host.send(run.id, "Wait."))));
      const received = ofType(await Array.fromAsync(run.events()), "message.received");

      const accepted = sends.flatMap((send) => (send.status === "fulfilled" ? send.value.id : []));
      expect(received.map(({ id }) => id).sort()).toEqual(accepted.sort());
      for (const send of sends) outcomes.add(send.status === "fulfilled" ? "read" : send.reason.code);
    });
    await fc.assert(race, { seed: 18, numRuns: 40 });
    expect([...outcomes].sort()).toEqual(["RUN_FINISHED", "read"]);
  });

  test("with an id is added once, even when it is repeated after the run's end", async () => {
    const during = () => Promise.all([1, 2, 3].map(() => host.send(runId, "Once.", { id: "m" })));
    const { host } = await testHost(workThenAnswer, { policy: fullAuto, actions: [work(during)] });

    const events = await Array.fromAsync((await host.runExpert(helper, "Go.", { runId })).events());

    expect(ofType(events, "message.received")).toHaveLength(1);
    expect(await host.send(runId, "Once.", { id: "m" })).toEqual({ runId, id: "m" });
    await expect(host.send(runId, "Twice.", { id: "m" })).rejects.toThrow("another message");
    await expect(host.send(runId, "Late.")).rejects.toMatchObject({
      code: "RUN_FINISHED",
      hint: expect.stringContaining("--continue talk"),
    });
  });

  test("goes to the step's own task, and never to its delegate", async () => {
    const cwd = project({ "experts/child.md": "---\nname: child\ndescription: Helps.\n---\nYou are the child." });
    const { host, model } = await testHost(
      async ({ instructions, results }) => {
        if (instructions.includes("the child")) return host.send(runId, "Hurry.").then(() => "From the child.");
        return results.length > 0 ? "Done." : { calls: [{ name: "delegate__child", input: { query: "Help." } }] };
      },
      { experts: [`${cwd}/experts`] },
    );

    await (await host.runExpert({ ...helper, tools: [], delegates: ["child"] }, "Go.", { runId })).result();

    expect(model.requests.map((request) => request.prompt)).toEqual(["Go.", "Help.", "Hurry."]);
  });

  test("is read again by a try that starts from nothing", async () => {
    const { host, run, model } = await testHost(async () => {
      if (model.requests.length === 1) await host.send(runId, "In French.");
      return model.requests.length === 2 ? { text: "", finishReason: "content-filter" } : "Done.";
    });

    const result = await run(manifest([prompt("a", "Go.", { retry: { attempts: 2, delayMs: 1 } })]), { runId });

    expect(result.status).toBe("completed");
    expect(linesOf(model.requests[2]?.messages)).toEqual(["user: Go.", "user: In French."]);
    expect(await host.replay(runId)).toMatchObject({ matches: true });
  });

  test("that no step is left to read is reported", async () => {
    const actions = [work(() => host.send(runId, "Too late.", { id: "m" }))];
    const { host, run } = await testHost(["Done."], { policy: fullAuto, actions });
    const last = { id: "b", type: "tool", tool: "work", input: {}, when: "a" };

    const { events } = await run(manifest([prompt("a", "Go.", { outputVariable: "a" }), last]), { runId });

    expect(ofType(events, "notice")).toMatchObject([
      { level: "warning", message: expect.stringContaining("message m") },
    ]);
  });

  test("holds no secret, in its text or in a file, and a bad one is refused", async () => {
    const secret = "sk-live-0123456789abcdef";
    vi.stubEnv("OPENAI_API_KEY", secret);
    onTestFinished(() => void vi.unstubAllEnvs());
    const store = memoryStore();
    const policy = policyWith({ approval: "manual" });
    const { host } = await testHost(workThenAnswer, { store, policy, actions: [work()] });
    await (await host.runExpert(helper, "Go.", { runId })).result();
    const file = (text: string) => ({ type: "file", mediaType: "text/plain", data: btoa(text) }) as const;

    await host.send(runId, [{ type: "text", text: `Use ${secret}` }, file(`KEY=${secret}`)]);

    const [stored = ""] = (await store.inbox(runId)).values();
    expect(JSON.parse(stored).message.content).toEqual([
      { type: "text", text: "Use [redacted]" },
      file("KEY=[redacted]"),
    ]);
    await expect(host.send(runId, [file(`\xff${secret}`)])).rejects.toThrow("holds a secret");
    await expect(host.send(runId, " \n")).rejects.toThrow("empty");
    await expect(host.send(runId, "x".repeat(9_000_000))).rejects.toThrow("the most is 8388608");
    await expect(host.send(runId, [{ ...image, data: "no!" }])).rejects.toThrow("base64");
  });

  test("is sent by the command, from another process, with a file", async () => {
    const sent = Promise.withResolvers<void>();
    const server = await modelServer(async ({ turn }) => (turn === 1 ? sent.promise.then(() => "One.") : "Two."));
    const cwd = project({
      "reins.config.yaml": {
        providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
        models: { default: "scripted/model" },
      },
      "agent.yaml": manifest([prompt("a", "Go.")]),
      "dot.PNG": Buffer.from(pixel, "base64"),
    });
    const running = start(["run", "agent.yaml", "--run-id", runId, "--json"], { cwd });
    await running.waitForEvent("model.started");

    const result = await reins(["send", runId, "Look.", "--attach", "dot.PNG"], { cwd });
    sent.resolve();

    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("at its next turn") });
    expect((await running.result).events.at(-1)).toMatchObject({ output: "Two." });
    expect(linesOf(server.requests[1]?.messages).at(-1)).toBe("user: Look. [image]");
  });
});

describe.runIf(hasHarnesses)("a message to a real harness", () => {
  test.each(harnessNames)(
    "reaches %s after its call, as the user's words, and the write is made once",
    async (name) => {
      const server = await modelServer(({ results, tools }) =>
        results.length > 0 ? "Done." : { calls: [{ name: tools.find((tool) => tool.endsWith("work")), input: {} }] },
      );
      const during = vi.fn(async () => {
        const pdf = { type: "file", name: "a.pdf", mediaType: "application/pdf", data: pixel } as const;
        await expect(host.send(runId, [pdf])).rejects.toThrow(`cannot be given to ${name}`);
        await host.send(runId, [{ type: "text", text: "Use tabs." }, image]);
      });
      const { host } = await testHost([], {
        policy: fullAuto,
        actions: [work(during)],
        providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
        runtimes: { [name]: { command: harnesses[name].command, provider: "scripted", env: (await deadEnd()).env } },
      });

      const result = await (await host.runExpert(helper, "Go.", { runId, runtime: name })).result();

      expect(result).toMatchObject({ status: "completed", output: "Done." });
      expect(during).toHaveBeenCalledOnce();
      expect(linesOf(server.requests.at(-1)?.messages).join("\n")).toMatch(
        /^tool: worked$.*^user: .*Use tabs\..*\[image\]/ms,
      );
      expect(await host.replay(runId)).toMatchObject({ matches: true });
    },
  );
});
