import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel } from "@reins/testkit";
import { describe, expect, test } from "vitest";
import { here } from "../../../packages/mcp/test/support.ts";
import { project, reins, start } from "../../../tests/support/cli.ts";
import { hasChromium, manifestOf, scripted, useBrowser } from "./browser.ts";
import { files, hostile, release, releaseHost } from "./scene.ts";

const ask = { id: "ask", type: "prompt", prompt: "Hello" };

describe.runIf(hasChromium)("the inspector in Chromium", () => {
  const { visit, served } = useBrowser();

  test("an operator watches a live run, approves its edit, and sees it finish with the model's markup as text", async () => {
    const folder = project(files);
    const gate = Promise.withResolvers();
    const { host, open } = await served(releaseHost(folder, { gate: gate.promise, announcement: hostile }));
    const { page, button, reaches, details } = await open();
    await page.getByText("No runs yet").waitFor();

    await host.run(release);
    await button(/^highlights.*running/).waitFor();
    await button(/^announce.*pending/).waitFor();
    gate.resolve();
    await details.locator(".added", { hasText: "+## 2.4.0" }).waitFor();
    expect(readFileSync(join(folder, "CHANGELOG.md"), "utf8")).not.toContain("2.4.0");
    await page.getByLabel("Note").fill("Looks right.");
    await button("Approve").click();
    await reaches("completed");

    expect(readFileSync(join(folder, "CHANGELOG.md"), "utf8")).toContain("2.4.0");
    await details.getByText(hostile).waitFor();
    await page.locator(".top").getByText("scripted model").waitFor();
    await page.getByRole("link", { name: "timeline" }).click();
    await page.getByText("attempt 2").waitFor();
    await page.getByRole("option", { name: /^run_code/ }).click();
    await details.getByText("sdk.issues.get").waitFor();
    expect(await details.getByRole("heading", { name: "issues__get" }).count()).toBe(3);
    await page.getByRole("link", { name: "calls" }).click();
    await page.getByRole("option", { name: /read \.env deny safety\.protected_paths/ }).click();
    await button("delegate__reader").click();
    await details.getByText("It is 2.3.1.").waitFor();
    await page.getByRole("option", { name: /^edit/ }).click();
    await details.getByText(/Approved by ada.*Looks right/).waitFor();
    await page.getByRole("link", { name: "transcript" }).click();
    await page.getByRole("region", { name: "Transcript" }).getByText(hostile).waitFor();
    expect(
      await page.evaluate(() => [window.hacked, document.querySelectorAll("main :is(script, img)").length]),
    ).toEqual([undefined, 0]);
    expect(page.url()).not.toContain("token");
  });

  test("text shows while the model is still writing it, and the run can be cancelled", async () => {
    const reply = Promise.withResolvers();
    const { host, open } = await served(scripted(() => reply.promise));
    await host.run(manifestOf("slow", ask));
    const { page, button, reaches, details } = await open();
    await details.locator(".streaming").waitFor();

    reply.resolve({ text: "The first half. The second half", stall: true });

    await details.locator(".streaming", { hasText: "The first half." }).waitFor();
    page.on("dialog", (dialog) => dialog.accept());
    await button("Cancel run").click();
    await reaches("cancelled");
  });

  test("an MCP server's form says why an answer does not fit, and takes the next", async () => {
    const args = [here("fixtures/asking-server.mjs"), join(project(), "log"), "legacy"];
    const { host, open } = await served({
      connections: { air: { command: process.execPath, args, readTools: ["quote"] } },
    });
    const run = await host.run(manifestOf("seat", { id: "quote", type: "tool", tool: "air__quote", input: {} }));
    const { page, button } = await open();
    await page.getByText("An MCP server has a question").waitFor();
    await page.getByText("row (integer, required): From the front.").first().waitFor();

    await page.getByLabel("Your answer").fill('{"row": 0}');
    await button("Answer").press("Enter");
    await page.getByText("does not fit the question").waitFor();
    await page.getByLabel("Your answer").fill('{"row": 7}');
    await button("Answer").press("Enter");
    expect(await run.result()).toMatchObject({ status: "completed", output: "7 aisle" });
  });

  test("a question is answered and a command denied from the inbox, by keyboard", async () => {
    const tools = { askUser: { inputSchema: { type: "object" } } };
    const expert = { key: "planner", instruction: "Plan.", skills: { user: { type: "interactiveSkill", tools } } };
    const { host, open } = await served({
      ...scripted(({ results: [result] }) =>
        result ? `So, ${result.output}.` : { calls: [{ name: "askUser", input: { question: "Which port?" } }] },
      ),
      workspace: project(),
      sandbox: "none",
    });
    const asking = await host.runExpert(expert, "Plan a trip.");
    await asking.result();
    const step = { id: "ship", type: "tool", tool: "shell", input: { command: "echo safe \u202e" } };
    const shipping = await host.run(manifestOf("ship", step));
    await shipping.result();
    const { page, reaches } = await open();
    await reaches("suspended");

    await page.keyboard.press("i");
    await page.getByLabel("Your answer").pressSequentially("Lisbon in 1 day");
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.getByText("Answered by ada: askUser Which port?").waitFor();
    await page.getByText("echo safe ‹U+202E›", { exact: true }).waitFor();
    await page.getByLabel("Note").pressSequentially("Not now.");
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    await page.getByText("Nothing is waiting for you").waitFor();

    await page.keyboard.press("]");
    await page.getByText("ada refused it: Not now.").waitFor();
    await page.keyboard.press("]");
    await page.getByText("So, Lisbon in 1 day.").waitFor();
    await page.getByLabel("Filter by status").selectOption("failed");
    await page.getByRole("link", { name: /planner/ }).waitFor({ state: "detached" });
    await page.getByRole("link", { name: /ship/ }).waitFor();
  });

  test("a long run and a huge value put little in the document, and all of it can be reached", async () => {
    const huge = `${"word ".repeat(200_000)}THE END`;
    const { host, open } = await served(scripted(({ prompt }) => (prompt === "Last" ? huge : "Fine.")));
    const steps = Array.from({ length: 1500 }, (_, at) => ({ ...ask, id: `step-${at}` }));
    await (await host.run(manifestOf("long", ...steps, { ...ask, id: "last", prompt: "Last" }))).result();
    const { page, button, reaches, details } = await open();
    await details.getByText("Output").waitFor();
    await reaches("completed");

    for (const [key, content] of [
      ["1", ".box"],
      ["3", ".entry"],
      ["2", "[role=option]"],
    ]) {
      await page.keyboard.press(key);
      await page.locator(content).first().waitFor();
      expect(await page.locator("body *").count()).toBeLessThan(2500);
      expect((await page.textContent("body")).length).toBeLessThan(20_000);
    }
    await page.getByRole("listbox").press("End");
    await page.getByRole("option", { name: /^last/ }).waitFor();
    await button(/Load all of it/).click();
    await button(/Show more \(99\d,\d+ characters/).waitFor();
  });

  test("an artifact that holds a script is shown as text, and can be saved", async () => {
    const { host, open } = await served({ store: "memory:", workspace: project(), sandbox: "none" });
    const code = `echo '${hostile}' > "$AGENT_OUTPUT_DIRECTORY/page.html"`;
    await (await host.run(manifestOf("make", { id: "make", type: "code", language: "bash", code }))).result();
    const { page, button } = await open();

    await page.getByRole("link", { name: "artifacts" }).click();
    await page.getByLabel("Preview").getByText(hostile).waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);

    expect(readFileSync(await download.path(), "utf8")).toBe(`${hostile}\n`);
    expect(await page.evaluate(() => window.hacked)).toBeUndefined();
  });

  test("an image and a log are previewed, and a file that is neither says so", async () => {
    const { host, open } = await served({ store: "memory:", workspace: project(), sandbox: "none" });
    const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    const code = `cd "$AGENT_OUTPUT_DIRECTORY"; echo ${pixel} | base64 -d | tee dot.png > data.bin
      echo torn > torn.png; echo "All is well." > build.log`;
    await (await host.run(manifestOf("make", { id: "make", type: "code", language: "bash", code }))).result();
    const { page } = await open();
    const preview = page.getByLabel("Preview");
    const choose = (name) => page.getByRole("option", { name }).click();
    await page.getByRole("link", { name: "artifacts" }).click();

    await choose("dot.png");
    expect(await preview.getByRole("img").evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(1);
    await choose("torn.png");
    await preview.getByText("neither text nor an image").waitFor();
    await choose("build.log");
    await preview.getByText("All is well.").waitFor();
    await choose("data.bin");
    await preview.getByText("neither text nor an image").waitFor();
  });

  test("each budget that runs out is raised in its own unit, and the host's limit is not offered", async () => {
    const model = scriptedModel([{ text: "Fine.", usage: { inputTokens: 1000, outputTokens: 0 } }]);
    const models = { default: { model, price: { input: 1000, output: 0 } } };
    const { host, open } = await served({ store: "memory:", models, limits: { maxCostUsd: 2.5 } });
    const steps = ["a", "b", "c", "d"].map((id) => ({ ...ask, id }));
    const options = { budget: { maxCostUsd: 0.5, maxTotalTokens: 1500 }, execution: { mode: "sequential" } };
    await (await host.run(manifestOf("dear", ...steps), options)).result();
    const { page, button, details } = await open();

    await page.getByLabel("New total in dollars").fill("50");
    await button("Resume").click();
    const tokens = page.getByLabel("New total in tokens");
    expect(await tokens.inputValue()).toBe("");
    expect(await details.textContent()).not.toContain("--max");
    await tokens.fill("2000");
    await tokens.press("Enter");
    await page.getByRole("alert").getByText("must be more than 2,000 tokens").waitFor();
    await tokens.fill("9000");
    await tokens.press("Enter");

    await details.getByText("limits.maxCostUsd").waitFor();
    expect(await button("Resume").count()).toBe(0);
    expect([model.requests.length, await page.getByLabel("New total").count()]).toEqual([3, 0]);
  });

  test("a total that leaves out calls is marked, and the Usage view says which", async () => {
    const reply = { text: "Fine.", usage: { inputTokens: 1000, outputTokens: 0 } };
    const replies = [{ ...reply, cut: true }, reply];
    const priced = { model: scriptedModel(() => replies.shift()), price: { input: 1000, output: 0 } };
    const { host, open } = await served({
      store: "memory:",
      models: { default: priced, free: scriptedModel([reply]) },
    });
    await (await host.run(manifestOf("mixed", ask, { ...ask, id: "more", model: "free" }))).result();
    const { page, reaches } = await open();
    await reaches("completed");

    await page.locator(".totals").getByText("2,000+").waitFor();
    await page.locator(".totals").getByText("$1.00+").waitFor();
    await page.keyboard.press("6");
    await page.getByText("The cost leaves out 1 call with no price").waitFor();
    await page.getByText("1 call ended with no usage").waitFor();
  });

  test("a fork marks the steps that it kept, and leads to the run that has their prompts", async () => {
    const { host, open } = await served(scripted(["Fine."]));
    await (await host.run(manifestOf("two", ask, { ...ask, id: "again" }), { runId: "origin" })).result();
    const fork = await host.fork("origin", { from: "again" });
    await fork.result();
    const { page, button } = await open();
    await page.getByRole("link", { name: fork.id }).click();

    await button(/^ask.*kept/).waitFor();
    await button(/^again.*\d m?s/).waitFor();
    await page.getByText("forked from origin at again").getByRole("link").click();
    await button(/^ask.*\d m?s/).waitFor();
  });

  test("an answer that cannot set its run going says why, and counts once the cause is mended", async () => {
    const gated = manifestOf("gated", { id: "gate", type: "approval", prompt: "Go on?" });
    const cwd = project({
      "agent.yaml": gated,
      "strict.yaml": files["policy.yaml"],
      "reins.config.yaml": { store: "sqlite:runs.db" },
    });
    expect((await reins(["run", "agent.yaml", "--policy", "strict.yaml"], { cwd })).code).toBe(3);
    renameSync(join(cwd, "strict.yaml"), join(cwd, "moved.yaml"));
    const { page, button, reaches } = await (await served({ store: `sqlite:${join(cwd, "runs.db")}` })).open();

    await button("Approve").click();
    await button("Approve").waitFor({ state: "detached" });
    expect(await page.getByRole("alert").textContent()).toMatch(/^Your answer is kept.*strict\.yaml/s);

    await page.getByText("Every request has its answer.").waitFor();
    expect(await page.getByText("Waiting for an answer").count()).toBe(0);

    renameSync(join(cwd, "moved.yaml"), join(cwd, "strict.yaml"));
    await button("Resume").click();
    await reaches("completed");
    await page.getByRole("alert").waitFor({ state: "detached" });
  });

  test("reins serve asks for its token, takes up a run that another process left, and stops on Ctrl-C", async () => {
    const cwd = project({ "agent.yaml": manifestOf("gated", { id: "gate", type: "approval", prompt: "Go on?" }) });
    expect((await reins(["run", "agent.yaml"], { cwd })).code).toBe(3);
    const serving = start(["serve", "--json"], { cwd });
    const printed = Promise.withResolvers();
    await serving.waitFor(({ stdout }) => stdout.endsWith("\n") && !printed.resolve(JSON.parse(stdout)));
    const { url, token } = await printed.promise;
    const { page, button, reaches } = await visit(url);

    expect(await page.getByRole("alert").count()).toBe(0);
    await page.getByLabel("Token").fill("not-the-token-at-all");
    await button("Open").click();
    await page.getByRole("alert").getByText("That token is wrong").waitFor();
    await page.getByLabel("Token").fill(token);
    await button("Open").click();
    await button("Approve").click();
    await reaches("completed");
    serving.child.kill("SIGINT");

    expect((await serving.result).code).toBe(0);
    await page.getByText("The server does not answer.").waitFor();
  });
});
