import { scriptedModel } from "@reins/testkit";
import { describe, expect, test } from "vitest";
import { fullAuto } from "../../../tests/support/host.ts";
import { faintText, hasChromium, isInSight, manifestOf, phone, scripted, useBrowser } from "./browser.ts";
import { hostile } from "./scene.ts";

const soon = { timeout: 15_000 };
const helper = { key: "helper", instruction: "Help.", tools: ["tides.get"] };
const png = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const answer = `## Tides at Porto

High water is at **06:12**, by [the table](https://example.com/tides). I used \`tides.get\`.

| Day | Height |
| --- | ---: |
| Monday | 3.1 m |

1. Leave by five.
2. Mind the bar.

\`\`\`js
const height = await sdk.tides.get({ port: "Porto" });
\`\`\`

${hostile} [run](javascript:alert(1)) ![chart](https://example.com/chart.png)`;

describe.runIf(hasChromium)("a conversation", () => {
  const { served } = useBrowser();

  async function opened(server, viewport) {
    const tab = await server.open(viewport);
    const thread = tab.page.getByRole("region", { name: "Conversation" });
    await thread.waitFor();
    return { ...tab, thread, box: tab.page.getByLabel("Message", { exact: true }) };
  }
  const tides = (run = () => "06:12", kind = "read") => [{ name: "tides.get", description: "Tides.", kind, run }];
  const lookUp = { text: "I will look it up.", calls: [{ name: "tides__get", input: { query: "Porto" } }] };

  test("is steered while it works, moved at a rate limit, and continued with files, by keyboard", async () => {
    const called = Promise.withResolvers();
    const first = scriptedModel([lookUp, { status: 429, headers: { "retry-after": "7200" } }], "first");
    const watched = Promise.withResolvers();
    const unfinished = watched.promise.then(() => ({ text: "Faro is later, by about an hour.", stall: true }));
    const second = scriptedModel(({ prompt }) => (prompt.startsWith("And Faro?") ? unfinished : answer), "second");
    const server = await served({
      store: "memory:",
      policy: fullAuto,
      models: { default: first, second },
      actions: tides(() => called.promise),
    });
    const run = await server.host.runExpert(helper, "When is high water in *Porto*?");
    const { page, thread, box, button, reaches } = await opened(server);

    await thread.getByText("I will look it up.").waitFor();
    await page.keyboard.press("m");
    await page.keyboard.type("In metres, please");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    await thread.getByText("Not read yet").waitFor();
    called.resolve("06:12");
    await page.getByRole("link", { name: /Rate limit · ends in 2 h/ }).waitFor();
    await page.getByText("Go on with another runtime or model").click();
    await page.getByLabel("Model").fill("second");
    await page.keyboard.press("Enter");
    await reaches("completed");

    await thread.getByRole("heading", { name: "Tides at Porto" }).waitFor();
    await expect
      .poll(() => thread.locator(".turn > :not(header)").allInnerTexts(), soon)
      .toEqual([
        "When is high water in *Porto*?",
        "I will look it up.",
        expect.stringMatching(/^tides.+Porto/s),
        "ada, while it worked\nIn metres, please",
        expect.stringMatching(/^The task was moved from .+ to .*second/),
        expect.stringContaining(`${hostile} [run](javascript:alert(1)) [image: chart, https://example.com/chart.png]`),
      ]);
    expect(await thread.locator(".markdown a").evaluateAll((all) => all.map(({ href, rel }) => [href, rel]))).toEqual([
      ["https://example.com/tides", "noopener noreferrer"],
    ]);
    expect(await thread.locator("img, script").count()).toBe(0);
    await thread.locator(".call summary").press("Enter");
    await thread.locator(".call").getByText("06:12").waitFor();
    expect(await isInSight(thread.locator(".call > summary"))).toBe(true);
    expect(await faintText(page)).toEqual([]);

    await page.locator("input[type=file]").setInputFiles([
      { name: "chart.png", mimeType: "image/png", buffer: png },
      { name: "ports.ts", mimeType: "video/mp2t", buffer: Buffer.from("// é\n".repeat(4000)) },
      { name: "ports.zip", mimeType: "application/zip", buffer: Buffer.from([80, 75, 0, 255]) },
      { name: "film.png", mimeType: "image/png", buffer: Buffer.alloc(6_000_001) },
    ]);
    await page
      .getByRole("alert")
      .getByText(/ports.zip is not a PNG.+film.png would pass the 6.0 MB/s)
      .waitFor();
    await box.fill("And Faro?");
    await button("Continue").dblclick();
    await page.keyboard.type("i typed on", { delay: 30 });

    await thread.getByText("Thinking").waitFor();
    watched.resolve();
    await thread.locator("[aria-busy]").getByText("Faro").waitFor();
    await thread.getByRole("button", { name: "ports.ts 24.0 kB" }).waitFor();
    await expect
      .poll(() => thread.getByRole("img", { name: /Attached/ }).evaluate((img) => img.naturalWidth), soon)
      .toBe(1);
    expect(await box.inputValue()).toBe("i typed on");
    expect(await server.host.runs()).toMatchObject([{ status: "running" }, { id: run.id }]);
    expect(second.requests.at(-1).messages.at(-1).content).toMatchObject([
      { text: "And Faro?" },
      { type: "image", data: png.toString("base64") },
      expect.anything(),
    ]);
    await page.getByRole("link", { name: /When is high water.+2 turns/ }).waitFor();
    expect(await page.getByLabel("Runs", { exact: true }).getByRole("listitem").count()).toBe(1);
  });

  test("keeps what was typed through a reload, a refusal and a lost reply, and warns before it ends a run", async () => {
    const server = await served({
      ...scripted(({ prompt }) => (prompt === "Book it." ? lookUp : `Heard: ${prompt}`)),
      actions: tides(undefined, "write"),
    });
    const { runId } = await (await server.host.runExpert(helper, "Book it.")).result();
    const { page, thread, box, button } = await opened(server, phone);

    await box.fill("Never mind.");
    await page.reload();
    expect(await box.inputValue()).toBe("Never mind.");
    await button("Start a new turn").click();
    await page.getByRole("alert").getByText("This run can still be resumed").waitFor();
    await page.getByLabel("Runtime").fill("nowhere");
    await button("End it and continue").click();
    await page
      .getByRole("alert")
      .getByText(/nowhere.+Your message is still here/s)
      .waitFor();
    expect(await server.host.runs()).toMatchObject([{ status: "suspended" }]);
    expect(await page.locator("html").evaluate((html) => html.scrollWidth)).toBe(phone.width);

    // The request arrives and its reply does not. Until the second try, the page hears nothing of the new run.
    await page.route(/conversation\?/, (route) => route.abort());
    await page.route(/follow-ups/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button("Start a new turn").click();
    await button("End it and continue").click();
    await page.getByRole("alert").getByText("The server does not answer").waitFor();
    expect(await box.inputValue()).toBe("Never mind.");
    await Promise.all([page.waitForResponse(/follow-ups/), button("Send").click()]);
    await page.unroute(/conversation\?/);

    await thread.getByText("Heard: Never mind.").waitFor();
    expect(await box.inputValue()).toBe("");
    await thread.getByText("was ended by the next message").waitFor();
    expect(await server.host.runs()).toMatchObject([{ status: "completed" }, { id: runId, status: "cancelled" }]);
  });

  test("still says why a turn failed, once the next has ended it", async () => {
    const server = await served(scripted(({ prompt }) => (prompt === "First." ? { status: 401 } : "Done.")));
    const { runId } = await (await server.host.runExpert({ ...helper, tools: [] }, "First.")).result();
    await (await server.host.followUp(runId, "Again.")).result();

    const { thread } = await opened(server);
    await thread
      .getByRole("article", { name: "Turn 1" })
      .getByText(/^Failed: .*401/)
      .waitFor();
  });

  test("of 200 runs is one row, is drawn ten turns at a time, and is followed when it goes on elsewhere", async () => {
    const huge = `${"[ (](*a ".repeat(100_000)}the end`;
    const server = await served(scripted(({ prompt }) => (prompt === "Question 201" ? huge : `Answer to ${prompt}`)));
    const { host } = server;
    await (await host.run(manifestOf("older", { id: "a", type: "prompt", prompt: "Hello" }))).result();
    let run = await host.runExpert({ ...helper, tools: [] }, "Question 1");
    for (let turn = 2; turn <= 200; turn++) run = await host.followUp((await run.result()).runId, `Question ${turn}`);
    await run.result();
    const { page, thread, button } = await opened(server);
    const answerTo = (turn) => thread.getByText(`Answer to Question ${turn}`, { exact: true });

    await page.getByRole("link", { name: /older/ }).waitFor();
    await page.getByRole("link", { name: /Question 1 .+200 turns/ }).waitFor();
    await expect.poll(() => thread.getByRole("article").count(), soon).toBe(10);
    await expect.poll(() => isInSight(answerTo(200)), soon).toBe(true);

    await host.followUp(run.id, "Question 201");
    await button(/Show more \(79\d,\d+ characters hidden/).waitFor();
    await button(/191 earlier turns/).click();
    await answerTo(182).waitFor();
    expect(await isInSight(answerTo(192))).toBe(true);

    await page.getByLabel("Go to a turn").selectOption({ label: "3. Question 3" });
    await answerTo(1).waitFor();
    await thread.getByRole("link", { name: "Go to its newest" }).waitFor();
  });
});
