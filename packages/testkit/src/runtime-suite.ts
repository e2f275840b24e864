import assert from "node:assert/strict";
import type { EventOf, Json, RunEvent } from "@reins/core";
import { mcpServer, ownToolCalls, workspaceSettings } from "./runtime-suite-fixtures.ts";
import { isSameTool, type Outcome, type RuntimeSubject, runScenario } from "./runtime-suite-setup.ts";
import type { ScriptedReply, ScriptedRequest } from "./script.ts";
import { until } from "./until.ts";

const usage = { inputTokens: 100, outputTokens: 10 };
const forever = { delayMs: 600_000 };
const outputSchema = { type: "object", properties: { stars: { type: "integer" } }, required: ["stars"] };

const cases: Record<string, (subject: RuntimeSubject) => Promise<void>> = {
  "an allowed call runs, and the run has the text, the usage and the decision": (subject) =>
    runScenario(
      subject,
      {
        step: { tools: ["read"], systemPrompt: "Be a careful reader." },
        files: { "notes.txt": "the-notes" },
        script: (request) =>
          saw(request, "the-notes") ? { text: "All read.", usage } : call(request, "read", { path: "notes.txt" }),
      },
      async ({ run, requests, cleanedUp }) => {
        const outcome = await run();
        assertCompleted(outcome, "All read.");
        assert.match(JSON.stringify(requests[0]?.body), /Be a careful reader\./);
        assert.deepEqual(decisions(outcome), ["allow"]);
        assert.equal(
          eventsOf(outcome, "text.delta")
            .map(({ text }) => text)
            .join(""),
          "All read.",
        );
        assert.deepEqual(
          eventsOf(outcome, "model.completed").map((event) => event.usage.totalTokens),
          [110, 110],
        );
        assert.equal(eventsOf(outcome, "run.completed")[0]?.usage.totalTokens, 220);
        await cleanedUp();
      },
    ),

  "a denied call does not run, and the model is told": (subject) =>
    runScenario(
      subject,
      {
        step: { tools: ["read"] },
        files: { ".env": "the-secret" },
        script: (request) => (saw(request, "protected") ? "Refused." : call(request, "read", { path: ".env" })),
      },
      async ({ run, requests }) => {
        const outcome = await run();
        assertCompleted(outcome, "Refused.");
        assert.deepEqual(decisions(outcome), ["deny"]);
        assert.ok(!requests.some((request) => saw(request, "the-secret")));
      },
    ),

  "the harness's own tools, and the workspace's hooks and servers, never run": (subject) =>
    runScenario(
      subject,
      { step: { tools: ["read"] }, files: workspaceSettings, script: [{ calls: ownToolCalls }, "Gave up."] },
      async ({ run, requests, read }) => {
        assertCompleted(await run(), "Gave up.");
        assert.ok(!requests.some((request) => saw(request, "ran-42")));
        assert.equal(await read("escaped.txt"), undefined);
      },
    ),

  "a call waits for approval with no process left, and runs once when another process approves": (subject) =>
    runScenario(
      subject,
      {
        step: { tools: ["ledger.add"] },
        config: { rules: [{ tool: "ledger.add", decision: "ask" }] },
        script: (request) =>
          saw(request, "receipt-for-rent") ? "Paid." : call(request, "ledger__add", { line: "rent" }),
      },
      async ({ run, reins, read, cleanedUp }) => {
        const first = await run();
        assert.equal(first.code, 3, first.printed);
        assert.equal(await read("ledger.txt"), undefined);
        await cleanedUp();
        const approved = await reins("approve", eventsOf(first, "approval.requested")[0]?.approval.id ?? "");
        assert.equal(approved.code, 0, approved.printed);
        assertCompleted(await reins("resume", "case"), "Paid.");
        assert.equal(await read("ledger.txt"), "rent\n");
      },
    ),

  "in code-mode a program waits for its request, and goes on in another process without repeating a call": (subject) =>
    runScenario(
      subject,
      {
        step: { mode: "code", tools: ["ledger.add"] },
        alsoOffered: ["run_code"],
        config: { rules: [{ tool: "ledger.add", when: "input.line == 'rent'", decision: "ask" }] },
        script(request) {
          const code = `await sdk.ledger.add({ line: "tea" });
return sdk.ledger.add({ line: "rent" }).catch((error) => error.request("It is due."));`;
          return saw(request, "receipt-for-rent") ? "Paid." : call(request, "run_code", { code });
        },
      },
      async ({ run, reins, read }) => {
        const first = await run();
        assert.deepEqual([first.code, await read("ledger.txt")], [3, "tea\n"], first.printed);
        const id = eventsOf(first, "approval.requested")[0]?.approval.id ?? "";
        assertCompleted(await reins("approve", id, "--resume"), "Paid.");
        assert.equal(await read("ledger.txt"), "tea\nrent\n");
      },
    ),

  "a tool of the host's MCP connection is callable": (subject) =>
    runScenario(
      subject,
      {
        step: { tools: ["tracker__search"] },
        config: {
          connections: { tracker: { command: process.execPath, args: ["tracker.mjs"], readTools: ["search"] } },
        },
        files: { "tracker.mjs": mcpServer },
        script: (request) =>
          saw(request, "ticket-about-tides") ? "Found." : call(request, "tracker__search", { q: "tides" }),
      },
      async ({ run }) => assertCompleted(await run(), "Found."),
    ),

  "a delegate works in its own context, on its parent's runtime": (subject) =>
    runScenario(
      subject,
      {
        step: { expert: "lead" },
        alsoOffered: ["delegate__poet"],
        files: {
          "reins.toml": `[experts.lead]\ninstruction = "Lead."\ntools = []\ndelegates = ["poet"]\nruntime = "${subject.runtime}"
[experts.poet]\ninstruction = "Write verse."\ntools = []\nruntime = "${subject.runtime}"\n`,
        },
        script(request) {
          if (saw(request, "a-fine-couplet")) return "Delivered.";
          if (!JSON.stringify(request.body).includes("Write verse."))
            return call(request, "delegate__poet", { query: "On tides." });
          return saw(request, "On tides.") && !saw(request, "Do the task.") ? "a-fine-couplet" : { status: 400 };
        },
      },
      async ({ run }) => {
        const outcome = await run();
        assertCompleted(outcome, "Delivered.");
        const tasks = eventsOf(outcome, "task.started").map(({ runtime, parentId }) => [
          runtime,
          parentId !== undefined,
        ]);
        assert.deepEqual(tasks, [
          [subject.runtime, false],
          [subject.runtime, true],
        ]);
      },
    ),

  "structured output that does not fit is mended": (subject) =>
    runScenario(
      subject,
      {
        step: { outputSchema },
        script: (request) => (saw(request, "quite-a-few") ? '{"stars":4}' : '{"stars":"quite-a-few"}'),
      },
      async ({ run }) => assertCompleted(await run(), { stars: 4 }),
    ),

  "success without the structured value fails the step, and no later step sees it": (subject) =>
    runScenario(
      subject,
      {
        step: { outputSchema },
        laterSteps: [{ id: "later", type: "prompt", prompt: "Use {{ answer }}." }],
        config: { limits: { outputRepairs: 1 } },
        script: ["All done!"],
      },
      async ({ run, requests }) => {
        const outcome = await run();
        assert.equal(outcome.code, 1, outcome.printed);
        assert.equal(requests.length, 2);
        assert.deepEqual(
          eventsOf(outcome, "step.started").map(({ stepId }) => stepId),
          ["task"],
        );
      },
    ),

  "cancel from another process ends the runtime": (subject) =>
    runScenario(subject, { step: {}, script: [forever] }, async ({ run, reins, requests, cleanedUp }) => {
      const running = run();
      await until("the model is called", () => requests.length > 0);
      await reins("cancel", "case");
      const outcome = await running;
      assert.equal(outcome.code, 130, outcome.printed);
      await until("the runtime hangs up", () => requests.every(({ signal }) => signal.aborted));
      await cleanedUp();
    }),

  "kill -9 of the host ends the runtime, and a resume repeats no finished write"(subject) {
    let hung: ScriptedRequest | undefined;
    function script(request: ScriptedRequest): ScriptedReply {
      if (!saw(request, "receipt-for-rent")) return call(request, "ledger__add", { line: "rent" });
      if (hung) return "Paid.";
      hung = request;
      return forever;
    }
    return runScenario(
      subject,
      { step: { tools: ["ledger.add"] }, script },
      async ({ run, reins, read, cleanedUp }) => {
        const running = run();
        await until("the model has the write's result", () => hung !== undefined);
        running.kill();
        await running;
        await until("the runtime hangs up", () => hung?.signal.aborted === true);
        await cleanedUp();
        assertCompleted(await reins("resume", "case"), "Paid.");
        assert.equal(await read("ledger.txt"), "rent\n");
      },
    );
  },
};

/**
 * What every runtime must do, through the real command line against a scripted model. Every case also checks that the
 * model was offered no tool but the governed ones. Give each case to any test framework.
 */
export function runtimeSuite(subject: RuntimeSubject): { name: string; run(): Promise<void> }[] {
  return Object.entries(cases).map(([name, check]) => ({ name, run: () => check(subject) }));
}

/** Whether the text is anywhere in the conversation, since a runtime may give earlier results as text. */
function saw({ messages }: ScriptedRequest, text: string): boolean {
  return JSON.stringify(messages).includes(text);
}

function call({ tools, turn }: ScriptedRequest, tool: string, input: Json): ScriptedReply {
  const name = tools.find((offered) => isSameTool(offered, tool));
  if (!name) return { status: 400, text: `${tool} was not offered.` };
  return turn > 3 ? { status: 400, text: `The result of ${tool} never came.` } : { calls: [{ name, input }], usage };
}

function eventsOf<Type extends RunEvent["type"]>({ events }: Outcome, type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

function decisions(outcome: Outcome): string[] {
  return eventsOf(outcome, "authority.decided").map(({ decision }) => decision);
}

function assertCompleted(outcome: Outcome, output: Json): void {
  assert.equal(outcome.code, 0, outcome.printed);
  assert.deepEqual(eventsOf(outcome, "run.completed")[0]?.output, output);
}
