import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ofType, project, reins } from "../support/cli.ts";
import { harnesses, harnessNames, hasHarnesses, modelServer } from "./support.ts";

function projectWith(baseUrl: string, steps: object[], config = {}, files = {}) {
  const runtimes = Object.entries(harnesses).map(([name, { command }]) => [name, { command, provider: "scripted" }]);
  return project({
    "reins.config.yaml": {
      providers: { scripted: { type: "openai-compatible", baseUrl } },
      models: { default: "scripted/model" },
      runtimes: Object.fromEntries(runtimes),
      ...config,
    },
    "agent.yaml": { schemaVersion: "1.0", name: "mixed", steps },
    "notes.txt": "Notes.",
    ...files,
  });
}

describe.runIf(hasHarnesses)("harnesses under the host", () => {
  test("one manifest drafts on Claude Code, reviews on Codex and summarises natively, in one journal", async () => {
    const server = await modelServer(({ model, prompt }) => `${model.split("-")[0]}(${prompt})`);
    const provider = { type: "openai-compatible", baseUrl: server.url };
    const cwd = projectWith(
      server.url,
      [
        { id: "draft", type: "prompt", runtime: "claude-code", prompt: "Draft", outputVariable: "draft" },
        { id: "review", type: "prompt", runtime: "codex", prompt: "Review {{ draft }}", outputVariable: "review" },
        { id: "summary", type: "prompt", prompt: "Summarise {{ review }}", outputVariable: "summary" },
      ],
      { models: { default: "apart/model" }, providers: { scripted: provider, apart: provider } },
    );

    const result = await reins(["run", "agent.yaml", "--run-id", "mixed"], { cwd });

    expect(result).toMatchObject({ code: 0, stdout: "model(Summarise gpt(Review claude(Draft)))\n" });
    const { events } = await reins(["events", "mixed", "--json"], { cwd });
    expect(ofType(events, "task.started").map(({ runtime }) => runtime)).toEqual(["claude-code", "codex", "native"]);
    expect(ofType(events, "model.completed").map(({ stepId }) => stepId)).toEqual(["draft", "review", "summary"]);
    expect(ofType(events, "model.started").map(({ model }) => model)).toEqual(["sonnet", "gpt-6.2-sol", "apart/model"]);
    expect(await reins(["replay", "mixed"], { cwd })).toMatchObject({ code: 0 });
  });

  test("a harness that is pointed at a provider asks it for the host's model of the tier", async () => {
    const server = await modelServer(["Done."]);
    const steps = [undefined, "powerful", "fast"].map((model, index) => ({
      id: `s${index}`,
      type: "prompt",
      runtime: "codex",
      prompt: `${index}`,
      model,
    }));
    const models = { default: "scripted/qwen", powerful: "large", large: "scripted/big", fast: "google/flash" };

    const { code } = await reins(["run", "agent.yaml"], { cwd: projectWith(server.url, steps, { models }) });

    expect(code).toBe(0);
    const asked = server.requests.map(({ prompt, model }) => `${prompt} ${model}`);
    expect(asked.sort()).toEqual(["0 qwen", "1 big", "2 gpt-6-luna"]);
  });

  test("approvals in a delegate on another harness are answered apart, and it goes on from them", async () => {
    const server = await modelServer(({ tools, results, messages }) => {
      if (tools.includes("delegate__writer") && results.length === 0) {
        return { calls: [{ name: "delegate__writer", input: { query: "Write." } }] };
      }
      if (tools.includes("delegate__writer")) return String(results[0].output);
      const left = ["yes.md", "no.md"].filter((path) => !JSON.stringify(messages).includes(path));
      const calls = left.map((path) => ({ name: "write", input: { path, content: "Text." } }));
      return calls.length > 0 ? { calls } : `${results.length} results.`;
    });
    const experts = `[experts.lead]\ninstruction = "Lead."\ntools = ["write"]\ndelegates = ["writer"]\nruntime = "claude-code"
[experts.writer]\ninstruction = "Write."\ntools = ["write"]\nruntime = "codex"`;
    const cwd = projectWith(server.url, [], {}, { "reins.toml": experts });

    let result = await reins(["run", "lead", "Go.", "--run-id", "nested", "--json"], { cwd });
    const asked = [];
    // A call that reaches the host after the first has suspended the run is made again, and asks then.
    while (result.code === 3) {
      for (const { approval } of ofType(result.events, "approval.requested")) {
        asked.push(approval.input.path);
        await reins([approval.input.path === "yes.md" ? "approve" : "deny", approval.id], { cwd });
      }
      result = await reins(["resume", "nested", "--json"], { cwd });
    }

    expect(ofType(result.events, "run.completed")).toMatchObject([{ output: "2 results." }]);
    expect(asked.sort()).toEqual(["no.md", "yes.md"]);
    expect(readdirSync(cwd).filter((file) => file.endsWith(".md"))).toEqual(["yes.md"]);
    expect(await reins(["replay", "nested"], { cwd })).toMatchObject({ code: 0 });
  });

  test("a harness whose request fails is continued after a wait, with what it had done", async () => {
    let failed = false;
    const server = await modelServer(({ results }) => {
      if (results.length === 0) return { calls: [{ name: "read", input: { path: "notes.txt" } }] };
      if (failed) return "Read.";
      failed = true;
      return { status: 503 };
    });
    const cwd = projectWith(server.url, [
      { id: "a", type: "prompt", runtime: "codex", prompt: "Read.", tools: ["read"] },
    ]);

    const { code, events } = await reins(["run", "agent.yaml", "--json"], { cwd });

    expect(code).toBe(0);
    expect(ofType(events, "model.retrying")).toMatchObject([{ error: { code: "MODEL_UNAVAILABLE" } }]);
    expect(ofType(events, "tool.completed")).toHaveLength(1);
  });

  test.each(["native", ...harnessNames])("%s is offered each tool whose input can be an object", async (runtime) => {
    const server = await modelServer(({ tools, results }) => {
      const name = tools.find((offered) => offered.endsWith("either"));
      return results.length > 0 ? "Done." : { calls: [{ b: 1 }, {}].map((input) => ({ name, input })) };
    });
    const form = (key) => ({ type: "object", properties: { [key]: { type: "number" } }, required: [key] });
    const inputs = {
      either: { anyOf: [form("a"), form("b")] },
      bare: { properties: { a: true } },
      text: { type: "string" },
    };
    const actions = `export default Object.entries(${JSON.stringify(inputs)}).map(([name, input]) =>
      ({ name, input, description: name, kind: "read", run: (given) => given }));`;
    const step = { id: "a", type: "prompt", runtime, prompt: "Go.", tools: Object.keys(inputs) };
    const cwd = projectWith(server.url, [step], { actions: "./actions.mjs" }, { "actions.mjs": actions });

    const { events } = await reins(["run", "agent.yaml", "--json"], { cwd });

    expect(server.requests[0].tools.map((name) => name.replace("mcp_reins_", "")).sort()).toEqual(["bare", "either"]);
    const outcomes = ofType(events, "tool.completed").map(({ output, error }) => error?.code ?? JSON.stringify(output));
    expect(outcomes.sort()).toEqual(["INVALID_ARGUMENTS", '{"b":1}']);
    expect(JSON.stringify(ofType(events, "notice"))).toContain("cannot call text");
  });

  test("a harness that never stops calling tools is stopped by the host's turn limit", async () => {
    const server = await modelServer([{ calls: [{ name: "read", input: { path: "notes.txt" } }] }]);
    const step = { id: "a", type: "prompt", runtime: "claude-code", prompt: "Read.", tools: ["read"] };
    const cwd = projectWith(server.url, [step], { limits: { maxTurns: 3 } });

    const { code } = await reins(["run", "agent.yaml"], { cwd });

    expect(code).toBe(1);
    expect(server.requests.length).toBeLessThanOrEqual(4);
  });
});
