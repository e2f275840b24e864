import { serve } from "@reins/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { memoryStore } from "../../../packages/stores/memory/src/index.ts";
import { project } from "../../../tests/support/cli.ts";
import { page as inspector } from "../src/index.ts";
import { desktop, hasChromium, isInSight, manifestOf, phone, scripted, useBrowser } from "./browser.ts";
import { contrasts } from "./contrast.ts";
import { files, release, releaseHost } from "./scene.ts";

const ask = { id: "ask", type: "prompt", prompt: "Hello" };
const views = ["graph", "timeline", "transcript", "calls", "artifacts", "usage", "changes"];

describe.runIf(hasChromium)("finding one's way in the inspector", () => {
  const { served, visit } = useBrowser();

  async function releasing() {
    const all = await served(releaseHost(project(files)));
    await (await all.host.run(release, { runId: "release" })).result();
    return all;
  }

  test.each([desktop, phone])(
    "a step, a pass and a call each have a link for a new tab, at $width px",
    async (size) => {
      const { server, open } = await releasing();
      const { page, newTab } = await open(size);
      await page.getByRole("link", { name: "transcript" }).click();
      const linkOf = (name) => page.getByRole("link", { name, exact: true }).evaluate((link) => link.href);
      const targets = [
        { link: await linkOf("highlights"), text: "the 14-day forecast." },
        { link: await linkOf("review[1]"), text: "Assess the risk in charts" },
        { link: await linkOf("delegate__reader"), text: "It is 2.3.1." },
      ];
      await page.close();

      for (const { link, text } of targets) {
        expect(link).not.toContain(server.token);
        const tab = await newTab(link);
        await tab.details.getByText(text).first().waitFor();
        expect(await isInSight(tab.page.getByLabel("Where this happened"))).toBe(true);
        await tab.page.close();
      }
      const lost = await newTab(`${server.url}/#/runs/release/graph/nowhere`);
      await lost.page.getByText("This run has no step, pass or call at nowhere.").waitFor();
    },
  );

  test("the address follows the selection, and leads back to its row in a long list", async () => {
    const { host, open } = await served(scripted(["Fine."]));
    const steps = Array.from({ length: 80 }, (_, at) => ({ ...ask, id: `step-${at}` }));
    await (await host.run(manifestOf("long", ...steps))).result();
    const { page, reaches } = await open();
    await reaches("completed");
    await page.keyboard.press("2");
    for (const key of ["End", "ArrowUp"]) await page.getByRole("listbox").press(key);

    await page.reload();

    await page.getByRole("option", { name: /^step-79/, selected: true }).waitFor();
  });

  test("the token reaches no other port, lasting storage or history entry, and its tab outlives a restart", async () => {
    const { host, server, open } = await served(scripted(["Fine."]));
    await (await host.run(manifestOf("first", ask))).result();
    const { page, reaches, newTab } = await open();
    await reaches("completed");

    const devtools = await page.context().newCDPSession(page);
    const { entries } = await devtools.send("Page.getNavigationHistory");
    const stored = await page.context().storageState();
    expect(JSON.stringify([entries.map(({ url }) => url), stored])).not.toContain(server.token);
    expect(stored.cookies).toEqual([]);

    const neighbour = await serve(host, { page: inspector, token: server.token });
    onTestFinished(() => neighbour.close());
    await (await newTab(neighbour.url)).page.getByText("This page needs its token").waitFor();

    await server.close();
    const again = await serve(host, { page: inspector, token: server.token, port: Number(new URL(server.url).port) });
    onTestFinished(() => again.close());
    await host.run(manifestOf("second", ask));
    await page.getByRole("link", { name: /second/ }).waitFor();
  });

  test("a link in another browser asks for the token, and then opens what it names", async () => {
    const { server } = await releasing();
    const { page, details } = await visit(`${server.url}/#/runs/release/graph/highlights`);

    await page.getByLabel("Token").fill(`${server.url}/#token=${server.token}`);
    await page.keyboard.press("Enter");

    await details.getByText("Pick the highlights").waitFor();
  });

  test("an abandoned run says so even when the list leaves it out", async () => {
    const store = memoryStore();
    // The worker's lease seems to have run out, as it does after a crash.
    const list = async (filter) => (await store.list(filter)).map((run) => ({ ...run, lease: undefined }));
    const { host, open } = await served({ ...scripted([{ text: "Half", stall: true }]), store: { ...store, list } });
    await host.run(manifestOf("lost", ask));
    const { page, reaches } = await open();
    await reaches("abandoned");

    await page.getByLabel("Filter by status").selectOption("completed");
    await page.getByText("No run matches.").waitFor();

    expect(await page.getByLabel("Status", { exact: true }).textContent()).toBe("abandoned");
  });

  test("Resume is not offered for a call that the policy denies, or for a run that a client drives", async () => {
    const { host, server, open } = await served(releaseHost(project(files)));
    const peek = { id: "peek", type: "tool", tool: "read", input: { path: ".env" } };
    await (await host.run(manifestOf("peek", peek))).result();
    const { page, button } = await open();

    await page.getByText("If the host's configuration sets this").waitFor();
    expect(await button("Resume").count()).toBe(0);

    const driven = await host.openRun({ runId: "driven" });
    await driven.close();
    await page.goto(`${server.url}/#/runs/${driven.id}`);
    await page.getByText("Only the client that opened this run").waitFor();
    expect(await button("Resume").count()).toBe(0);
  });

  test("on a phone every view is in reach and fits the width, and so is the list of runs", async () => {
    const { page, button, reaches } = await (await releasing()).open(phone);
    await reaches("suspended");
    const tabs = page.getByLabel("Views of the run");

    for (const name of views) {
      await tabs.getByRole("link", { name }).click();
      await tabs.locator("[aria-current=page]", { hasText: name }).waitFor();
      expect(await isInSight(tabs.getByRole("link", { name: "usage" }))).toBe(true);
      const tooWide = await page
        .locator("html, main, .tabs, .view > *")
        .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className));
      expect(tooWide).toEqual([]);
    }
    await button("Runs").click();
    await page.getByRole("link", { name: /release-notes/ }).waitFor();
  });

  test("all text has a contrast of at least 4.5, in light and dark", async () => {
    const { page, reaches } = await (await releasing()).open();
    await reaches("suspended");
    await page.locator(".added").first().waitFor();
    const measured = [];

    for (const name of views) {
      await page.getByRole("link", { name }).click();
      if (name === "calls") await page.getByRole("option", { name: /\.env/ }).click();
      await page.locator(".tabs [aria-current=page]", { hasText: name }).waitFor();
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        measured.push(...(await page.evaluate(contrasts)));
      }
    }

    expect(measured.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["line added", "line removed"]));
    expect(measured.filter(({ ratio }) => ratio < 4.5)).toEqual([]);
  });
});
