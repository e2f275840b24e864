import { describe, expect, test } from "vitest";
import { project } from "../../../tests/support/cli.ts";
import { hasChromium, manifestOf, scripted, useBrowser } from "./browser.ts";
import { files } from "./scene.ts";

const input = { type: "object", properties: { id: { type: "number" } } };
const actions = [{ name: "look", kind: "read", input, description: "Look.", realm: "shop", run: () => null }];
const runtime = { ...files["policy.yaml"].runtime, approval: "full-auto", tools: ["write"] };
const policy = { ...files["policy.yaml"], runtime };
const lookUp = { name: "look", input: { id: 1 } };
const ask = { id: "ask", type: "prompt", prompt: "Hello", outputVariable: "reply" };
const script = (code) => ({ id: "script", type: "script", tools: ["look", "write"], code });

describe.runIf(hasChromium)("resuming a failed run in the inspector", () => {
  const { served } = useBrowser();

  async function failed({ step, limits, reply = "Hello there.", code }) {
    const { host, open } = await served({
      ...scripted(() => reply),
      actions,
      policy,
      workspace: project({}),
      sandbox: "none",
    });
    const run = await host.run({ ...manifestOf("fails", step), limits });
    const result = await run.result();
    expect(result).toMatchObject({ status: "failed", error: { code } });
    const { page, button } = await open();
    const advice = await page.getByLabel("Result").locator("p.quiet").textContent({ timeout: 10_000 });
    return { advice, page, button, resume: async () => (await host.resume(run.id)).result() };
  }

  test.each([
    {
      name: "invalid arguments",
      code: "INVALID_ARGUMENTS",
      step: { id: "look", type: "tool", tool: "look", input: { id: "one" } },
    },
    { name: "a script that called no tool", code: "PROGRAM_FAILED", step: script("return null.x") },
    { name: "a first request over the limit", code: "LIMIT_EXCEEDED", step: ask, limits: { maxInputBytes: 1 } },
  ])("Resume is not offered after $name, which fails again", async (scene) => {
    const { advice, button, resume } = await failed(scene);

    expect(advice).toContain("A resume would end in the same way.");
    expect(await button("Resume").count()).toBe(0);
    expect(await resume()).toMatchObject({ error: { code: scene.code } });
  });

  test.each([
    { name: "a timeout", code: "STEP_TIMEOUT", step: { ...ask, timeoutMs: 50 }, reply: { text: "", stall: true } },
    { name: "a reply over the limit", code: "LIMIT_EXCEEDED", step: ask, limits: { maxOutputBytes: 1 } },
    { name: "a script that only read", code: "PROGRAM_FAILED", step: script("return (await sdk.look({})).x") },
    {
      name: "a model's calls over the limit",
      code: "LIMIT_EXCEEDED",
      step: { ...ask, tools: ["look"] },
      limits: { maxToolCallsPerIteration: 1 },
      reply: { calls: [lookUp, lookUp] },
    },
  ])("Resume is offered after $name, and the page says that it keeps the manifest", async (scene) => {
    const { advice, button } = await failed(scene);

    expect(advice).toContain("A resume keeps the run's manifest");
    await button("Resume").waitFor();
  });

  test("a script that wrote is only replayed, so Resume is not offered a second time", async () => {
    const step = script('await sdk.write({ path: "notes.txt", content: "new" }); return null.x');
    const { page, button } = await failed({ step, code: "PROGRAM_FAILED" });

    await button("Resume").click();

    await page.getByText("A resume would end in the same way.").waitFor();
    expect(await button("Resume").count()).toBe(0);
  });
});
