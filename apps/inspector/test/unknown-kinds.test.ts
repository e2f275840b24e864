import { describe, expect, test } from "vitest";
import { remedyFor } from "../page/data/failures.ts";
import { RunRecord } from "../page/data/record.ts";
import { hasChromium, manifestOf, scripted, useBrowser } from "./browser.ts";

test("a resume is offered after a failed step of a kind that the page does not know", () => {
  const error = { code: "LIMIT_EXCEEDED", message: "Too large." };
  const remedyAfter = (stepType) => {
    const record = new RunRecord();
    const event = { time: "2026-01-01T00:00:00Z", path: "a", stepId: "a" };
    record.add({ ...event, seq: 1, type: "step.started", stepType });
    record.add({ ...event, seq: 2, type: "step.failed", error });
    return remedyFor(error, record);
  };

  expect(remedyAfter("loop")).toBe("new-run");
  expect(remedyAfter("race")).toBe("same-manifest");
});

describe.runIf(hasChromium)("a kind of step that the inspector does not know", () => {
  const { served } = useBrowser();

  test("is shown by its name, with its passes, its own events and its output", async () => {
    const { host, open } = await served(scripted(() => "Fine."));
    const steps = [{ id: "ask", type: "prompt", prompt: "How is {{ item }}?" }];
    const loop = { id: "each", type: "loop", loop: { source: "names" }, steps };
    const run = await host.run({ ...manifestOf("new-kind", loop), variables: { names: ["a", "b"] } });
    await run.result();
    const { page, details } = await open();
    // The server's answers are edited so that the loop is of a new kind, with a new event after its start.
    await page.route(/\/(graph|events)(\?|$)/, async (route) => {
      const response = await route.fetch();
      const event = { type: "race.decided", runId: run.id, time: new Date(), path: "each", winner: "the first" };
      const text = await response.text();
      const renamed = text.replace(/"(type|stepType)":"loop"/g, '"$1":"race"');
      const body = renamed.replace(/"stepType":"race".*\n\n/, `$&data: ${JSON.stringify(event)}\n\n`);
      await route.fulfill({ response, body });
    });
    await page.reload();

    const box = page.getByRole("button", { name: /^each race/ });
    await box.locator(".icon-step").waitFor();
    await box.click();

    await details.getByText("race.decided").click();
    await details.getByText('"the first"').waitFor();
    await details.getByText('"Fine."').first().waitFor();
    expect(await details.getByLabel("Passes").getByRole("link").count()).toBe(2);
  });
});
