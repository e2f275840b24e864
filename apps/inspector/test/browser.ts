import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createHost } from "@reins/host";
import { serve } from "@reins/server";
import { scriptedModel } from "@reins/testkit";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { needs } from "../../../tests/support/services.ts";
import { page as inspector } from "../src/index.ts";
import { contrasts } from "./contrast.ts";

const folders = (process.env.PATH ?? "").split(delimiter);
// The headless shell is the same engine without the browser's own interface, and opens a page much sooner.
const executablePath = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => folders.map((folder) => join(folder, name)))
  .find((file) => existsSync(file));

export const hasChromium = needs("Chromium", executablePath !== undefined);
export const desktop = { width: 1440, height: 860 };
export const phone = { width: 390, height: 664 };

export const manifestOf = (name, ...steps) => ({ schemaVersion: "1.0", name, steps });
export const scripted = (script) => ({ store: "memory:", models: { default: scriptedModel(script) } });

/** One browser for the suite that calls this, and a fresh profile for each visit. */
export function useBrowser() {
  let browser = null;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  /** Any script error, breach of the content policy or request to another origin fails the test. */
  async function openTab(context, address) {
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content.Security|Trusted/i.test(line.text()) && faults.push(line.text()));
    page.on("request", (sent) => new URL(sent.url()).origin !== new URL(address).origin && faults.push(sent.url()));
    onTestFinished(() => expect(faults).toEqual([]));
    await page.goto(address);
    return {
      page,
      button: (name) => page.getByRole("button", { name, exact: typeof name === "string" }),
      reaches: (status) => page.getByLabel("Status", { exact: true }).getByText(status).waitFor(),
      details: page.getByRole("complementary"),
      newTab: (link) => openTab(context, link),
    };
  }

  async function visit(address, viewport = desktop) {
    const context = await browser.newContext({ viewport });
    onTestFinished(() => context.close());
    return openTab(context, address);
  }

  async function served(options) {
    const host = await createHost(options);
    const server = await serve(host, { page: inspector, by: "ada" });
    onTestFinished(async () => {
      await server.close();
      await host.close();
    });
    return { host, server, open: (viewport = desktop) => visit(`${server.url}/#token=${server.token}`, viewport) };
  }

  return { visit, served };
}

/** Whether all of an element is in the window, with nothing drawn over it. */
export function isInSight(locator) {
  return locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const middle = (left + right) / 2;
    const hits = [top + 2, bottom - 2].map((y) => document.elementFromPoint(middle, y));
    return left >= 0 && right <= innerWidth && hits.every((hit) => element.contains(hit));
  });
}

/** The pieces of text that are too faint, in light or in dark. */
export async function faintText(page) {
  const measured = [];
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    measured.push(...(await page.evaluate(contrasts)));
  }
  return measured.filter(({ ratio }) => ratio < 4.5);
}
