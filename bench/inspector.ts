// The inspector on a run of 10,000 steps, in Chromium: `node --conditions=@reins/source bench/inspector.ts [chromium]`.
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { page as files } from "../apps/inspector/src/index.ts";
import { createHost } from "../packages/host/src/index.ts";
import { serve } from "../packages/server/src/index.ts";
import { scriptedModel } from "../packages/testkit/src/index.ts";

const { chromium } = createRequire(new URL("../apps/inspector/", import.meta.url))("playwright-core");

const folder = mkdtempSync(join(tmpdir(), "reins-bench-"));
const host = await createHost({
  store: `sqlite:${join(folder, "reins.db")}`,
  models: { default: scriptedModel(["A short answer. ".repeat(12)]) },
});
const steps = Array.from({ length: 10_000 }, (_, at) => ({
  id: `step-${at}`,
  type: "prompt" as const,
  outputVariable: `v${at}`,
  prompt: at < 4 ? "Begin." : `Go on from {{ v${at - 4} }}`,
}));
const run = await host.run({ schemaVersion: "1.0", name: "long", steps });
const { status } = await run.result();
const server = await serve(host, { page: files });
const browser = await chromium.launch({ executablePath: process.argv[2] ?? "/usr/bin/chromium" });
const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });

// The page's own processor time, which other work on the machine changes far less than it does the clock's.
const devtools = await page.context().newCDPSession(page);
await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
async function pageCpuMs(): Promise<number> {
  const { metrics } = await devtools.send("Performance.getMetrics");
  return Math.round(1000 * metrics.find(({ name }: { name: string }) => name === "TaskDuration").value);
}

const serverCpu = process.cpuUsage();
const opened = performance.now();
await page.goto(`${server.url}/#token=${server.token}`);
await page.locator(".box").first().waitFor();
const drawn = performance.now();
await page.locator(".standing h2").waitFor();
const loaded = performance.now();
const { user, system } = process.cpuUsage(serverCpu);
console.log({
  pageCpuMs: await pageCpuMs(),
  serverCpuMs: Math.round((user + system) / 1000),
  status,
  events: (await Array.fromAsync(host.events(run.id))).length,
  load: loadavg()[0],
  graphDrawnMs: Math.round(drawn - opened),
  allLoadedMs: Math.round(loaded - opened),
});

/** Runs in the page: opens a view, then jumps through it a sixtieth at a time. */
async function measure([view, scroller]: string[]): Promise<object> {
  const frame = (): Promise<unknown> => new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
  const start = performance.now();
  location.hash = `${location.hash.split("/").slice(0, 3).join("/")}/${view}`;
  do await frame();
  while (!document.querySelector(`${scroller} :is(.box, .row, .entry)`));
  const openMs = Math.round(performance.now() - start);
  const area = document.querySelector(scroller as string) as Element;
  const times: number[] = [];
  for (let jump = 1; jump <= 60; jump++) {
    const before = performance.now();
    area.scrollTop = (area.scrollHeight * jump) / 60;
    await frame();
    times.push(Math.round(performance.now() - before));
  }
  times.sort((a, b) => a - b);
  return { view, openMs, medianFrameMs: times[30], worstFrameMs: times[59], elements: document.all.length };
}

const results = [];
for (const view of [
  ["timeline", ".rows"],
  ["transcript", ".transcript"],
  ["graph", ".graph"],
]) {
  const before = await pageCpuMs();
  const measured = await page.evaluate(measure, view);
  results.push({ ...measured, cpuMsPerFrame: Math.round(((await pageCpuMs()) - before) / 61) });
}
console.table(results);
await browser.close();
await server.close();
await host.close();
rmSync(folder, { recursive: true });
