// What every user does first, through the command and the real provider packages, on each service's stand-in.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertReplays } from "@reins/testkit";
import { describe, expect, test } from "vitest";
import { ofType, project } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { ask, call, commandOn, hostOn, serviceNames } from "./services.ts";

const readmeAgent = codeBlocks("README.md").find(({ language }) => language === "yaml").code;
const colour = {
  type: "object",
  properties: { colour: { enum: ["red", "teal"], type: "string" } },
  required: ["colour"],
  additionalProperties: false,
};

/** The others take every request as it is first sent. */
const repairsNeeded = {
  "Claude behind a gateway": ["the setting that drops stale thinking", "cache markers"],
  "OpenAI, unverified": ["to summarise its reasoning", "to stream"],
  Mistral: ["stream_options"],
};

/** llama.cpp refuses a system message with a 500, which gets a second try. */
const refusalsBy = (name) => (name === "llama.cpp" ? 2 : (repairsNeeded[name]?.length ?? 0));

describe.each(serviceNames)("%s", (name) => {
  test("the README's agent reads, drafts, waits and saves, and its usage is what the vendor bills", async () => {
    const model = ({ results }) =>
      results.length === 0
        ? { text: "Reading.", calls: [call("read", { path: "CHANGELOG.md" }), call("grep", { pattern: "Faster" })] }
        : `Notes: ${/Faster \w+/.exec(results[0])}.`;
    const files = { "agent.yaml": readmeAgent, "CHANGELOG.md": "Faster starts" };
    const { server, cwd, run, approve } = await commandOn(name, model, files);

    const first = await run("run", "agent.yaml", "--json");
    expect(first.code, first.stdout).toBe(3);
    expect((await approve()).code).toBe(3);
    expect((await approve()).code).toBe(0);

    expect(readFileSync(join(cwd, "NOTES.md"), "utf8")).toBe("Notes: Faster starts.");
    const repairs = repairsNeeded[name] ?? [];
    const warnings = ofType(first.events, "notice").map(({ message }) => message);
    const expected = name === "llama.cpp" ? ["has no system role"] : repairs.map((what) => `refused ${what}`);
    expect(warnings).toEqual(expected.map((text) => expect.stringContaining(text)));
    expect(server.refusals()).toHaveLength(refusalsBy(name));
    const { cachedInputTokens = 0, cacheWriteTokens = 0, ...usage } = first.events.at(-1).usage;
    expect({ ...usage, cachedInputTokens, cacheWriteTokens }).toMatchObject(server.bill);
  });

  test("a task goes on in a new process after an approval, and a conversation after AGENTS.md has changed", async () => {
    const model = ({ said, results, instructions }) => {
      if (said.at(-1).endsWith("Again?"))
        return `${/Rule \d/.exec(instructions + said[0])}, after ${results.length} call.`;
      return results.length === 0 ? { calls: [call("write", { path: "a.txt", content: "A" })] } : "Written.";
    };
    const files = {
      "reins.toml": '[experts.scribe]\ninstruction = "Write."\ntools = ["write"]',
      "AGENTS.md": "Rule 1",
    };
    const { server, cwd, run, approve } = await commandOn(name, model, files);

    expect((await run("run", "scribe", "Write it.", "--run-id", "first")).code).toBe(3);
    expect(await approve()).toMatchObject({ code: 0, stdout: "Written.\n" });
    // The second process began with the first one's repairs.
    expect(server.refusals()).toHaveLength(refusalsBy(name));

    writeFileSync(join(cwd, "AGENTS.md"), "Rule 2");
    expect(await run("run", "scribe", "Again?", "--continue", "first")).toMatchObject({
      code: 0,
      stdout: "Rule 2, after 1 call.\n",
    });
  });

  test("a long task is summarised twice, and replays", async () => {
    let turns = 0;
    const model = ({ tools }) => {
      if (tools.length === 0) return "The pages so far were read.";
      return ++turns <= 12 ? { calls: [call("read", { path: "page.txt", limit: turns })] } : "Teal.";
    };
    const workspace = project({ "page.txt": "word ".repeat(500) });
    const { host, run } = await hostOn(name, model, { workspace }, { profile: { contextWindow: 6000 } });

    const result = await run(ask({ tools: ["read"] }));

    expect(result).toMatchObject({ status: "completed", output: "Teal." });
    expect(ofType(result.events, "context.compacted").length).toBeGreaterThanOrEqual(2);
    await assertReplays(host, result.runId);
  });

  test("a task is given `read` in its middle, to page a long result", async () => {
    const model = ({ results }) => {
      if (results.length === 0) return { calls: [call("dump")] };
      const path = /artifact:\w+/.exec(results[0])[0];
      return results.length === 1
        ? { calls: [call("read", { path, offset: 4000, limit: 1 })] }
        : /line \d+/.exec(results[1])[0];
    };
    const lines = Array.from({ length: 9000 }, (_, index) => `line ${index + 1}`).join("\n");
    const { run } = await hostOn(name, model, { actions: [{ name: "dump", kind: "read", run: () => lines }] });

    expect(await run(ask({ tools: ["dump"] }))).toMatchObject({ status: "completed", output: "line 4000" });
  });

  test("an answer that does not fit its schema is repaired", async () => {
    const model = ({ results, said }) => {
      if (results.length === 0) return { calls: [call("glob", { pattern: "*" })] };
      return said.length === 1 ? '{"colour":"blue"}' : '{"colour":"teal"}';
    };
    const { run } = await hostOn(name, model);

    const result = await run(ask({ tools: ["glob"], outputSchema: colour }));

    expect(result).toMatchObject({ status: "completed", output: { colour: "teal" } });
  });
});
