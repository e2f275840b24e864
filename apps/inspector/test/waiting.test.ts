import { join } from "node:path";
import { testClock } from "@reins/testkit";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { project } from "../../../tests/support/cli.ts";
import { scriptedHarness } from "../../../tests/support/harness.ts";
import { fullAuto } from "../../../tests/support/host.ts";
import { hasSandbox, repositoryWith, temporaryStateFolder } from "../../../tests/workspace/repository.ts";
import { faintText, hasChromium, manifestOf, scripted, useBrowser } from "./browser.ts";

describe.runIf(hasChromium)("what runs wait for", () => {
  const { served } = useBrowser();

  test("is in the list and on the run, and a signal is delivered once", async () => {
    const { host, open } = await served(scripted([]));
    const order = manifestOf(
      "order",
      { id: "paid", type: "wait", signal: "payment", timeout: "7d" },
      { id: "paid-again", type: "wait", signal: "payment" },
    );
    await (await host.run(manifestOf("cool-off", { id: "nap", type: "wait", for: "3d" }))).result();
    await (await host.run(manifestOf("sign", { id: "ok", type: "approval", prompt: "Ship?", timeout: "5h" }))).result();
    const { runId } = await (await host.run(order)).result();
    const { page, button, details } = await open();

    await page.getByRole("link", { name: /cool-off.+Timer · ends in 3 d/ }).waitFor();
    await page.getByRole("link", { name: /sign.+Approval · expires in 5 h/ }).waitFor();
    await page.getByRole("link", { name: /order.+Signal payment · times out in 7 d/ }).waitFor();
    await page.getByLabel("Data of payment").fill("{cents: 500}");
    await button("Send the signal").click();
    await page.getByRole("alert").getByText("The data is not JSON").waitFor();
    expect(await faintText(page)).toEqual([]);
    await page.getByLabel("Data of payment").fill('{"cents": 500}');
    await button("Send the signal").dblclick();

    await details.getByText("It has no timeout.").waitFor();
    const ended = (await Array.fromAsync(host.events(runId))).filter(({ type }) => type === "wait.ended");
    expect(ended).toMatchObject([{ output: { cents: 500 }, received: { by: "ada" } }]);
    expect(await button("Resume").count()).toBe(0);
    await page.keyboard.press("]");
    await details.getByText("expires in 5 h").waitFor();
    await page.keyboard.press("]");
    await details.getByRole("region", { name: "Timer" }).getByText("ends in 3 d").waitFor();
  });

  test("each trigger has its last and its next firing", async () => {
    const run = join(
      project({ "a.json": manifestOf("nightly", { id: "a", type: "prompt", prompt: "Go." }) }),
      "a.json",
    );
    const triggers = {
      often: { cron: "* * * * *", run },
      yearly: { cron: "0 3 1 1 *", timezone: "Europe/Berlin", run },
    };
    const clock = testClock(Date.now() - 3_600_000);
    const { host, open } = await served({ ...scripted(["Done."]), triggers, clock });
    const daemon = await host.daemon({ log: () => {} });
    clock.advance("1m");
    await expect.poll(() => host.runs(), { timeout: 15_000 }).toMatchObject([{ status: "completed" }]);
    await daemon.stop();
    const { page, reaches } = await open();

    await page.getByRole("link", { name: "Triggers" }).click();
    await page.getByRole("row", { name: /yearly.+Europe\/Berlin Never/ }).waitFor();
    const often = page.getByRole("row", { name: /often.+started.+overdue.+Is reins daemon running/ });
    await often.waitFor();
    await often.getByRole("link").click();
    await reaches("completed");
  });

  test("a run that waits for a quota says so, and leads to what is used of it", async () => {
    const quotas = [{ per: "tenant", period: "3650d", maxTotalTokens: 1000, concurrentRuns: 5 }];
    const reply = { text: "Done.", usage: { inputTokens: 900, outputTokens: 300 } };
    const { host, open } = await served({ ...scripted([reply]), quotas });
    const ask = manifestOf("ask", { id: "a", type: "prompt", prompt: "Go." });
    for (const runId of ["spends", "waits"]) await (await host.forTenant("acme").run(ask, { runId })).result();
    const { page } = await open();

    await page.getByRole("link", { name: /waits Quota · resets in / }).waitFor();
    await page.getByRole("link", { name: "See what is used" }).click();
    await page.getByRole("row", { name: /acme tenant No limit 1,200 of 1,000 0 of 5 in .+ 1 run$/ }).waitFor();
    await page.getByRole("link", { name: "Quotas" }).waitFor();
    expect(await faintText(page)).toEqual([]);
  });

  test.runIf(hasSandbox)("a comparison's results are side by side", async () => {
    temporaryStateFolder();
    const cwd = repositoryWith({ "answer.txt": "none\n" });
    vi.spyOn(process, "cwd").mockReturnValue(cwd);
    onTestFinished(() => void vi.restoreAllMocks());
    const input = (content) => ({ path: "answer.txt", content });
    const { models, store } = scripted([{ calls: [{ name: "write", input: input("wrong\n") }] }, "I wrote **wrong**."]);
    const other = scriptedHarness((results) =>
      results.length === 0 ? { calls: [["write", input("right\n")]] } : { text: "Done." },
    );
    const { host, open } = await served({
      store,
      models: { default: { model: models.default, price: { input: 3, output: 15 } } },
      runtimes: { "acme/other": other },
      policy: fullAuto,
      snapshots: true,
    });
    const runtimes = ["native", "acme/other", "acme/missing"];
    const comparison = await host.compare("Give the answer.", { runtimes, check: "grep right answer.txt" });
    const [first, second] = await comparison.result();
    const { page } = await open();

    await page.getByRole("link", { name: "Compare the results" }).click();
    const row = (name) =>
      page
        .getByRole("row")
        .filter({ has: page.getByRole("rowheader", { name }) })
        .getByRole("cell");
    await row("Diff").nth(1).getByText("+right").waitFor();
    await row("Diff").nth(0).getByText("+wrong").waitFor();
    expect(await page.getByRole("columnheader").allInnerTexts()).toEqual(runtimes);
    expect(await row("Status").allInnerTexts()).toEqual(["completed", "completed", expect.stringMatching(/^did not/)]);
    expect(await row("Check").locator(".pill").allInnerTexts()).toEqual(["failed with exit code 1", "passed"]);
    expect(await row("Tokens").nth(1).innerText()).toBe(String(second.usage.totalTokens));
    expect(await row("Cost").allInnerTexts()).toEqual([expect.stringMatching(/^\$0\.\d+$/), "–", "–"]);
    expect(await row("Apply").locator("pre").allInnerTexts()).toEqual(
      [first, second].map(({ runId }) => `reins apply ${runId}`),
    );
    expect(await faintText(page)).toEqual([]);

    // The better one is taken further on its own runtime, without the check.
    await page.getByRole("columnheader").getByRole("link", { name: "acme/other" }).click();
    await page.getByLabel("Message", { exact: true }).fill("Thanks.");
    await page.keyboard.press("Enter");
    await page.getByRole("article", { name: "Turn 2" }).getByText("Done.").waitFor();
    const [{ id }] = await host.runs();
    expect(await host.get(id)).toMatchObject({ continues: second.runId, steps: [{ id: "coder" }] });
  });
});
