// Retakes the manual's picture of the inspector, with a scripted model. After `npm run build`:
//   node --conditions=@reins/source apps/inspector/test/screenshot.ts [path of Chromium]
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { serve } from "@reins/server";
import { chromium } from "playwright-core";
import { page as inspector } from "../src/index.ts";
import { files, release, releaseHost } from "./scene.ts";

const executablePath = process.argv[2] ?? "/usr/bin/chromium";
const picture = join(import.meta.dirname, "../../../docs/images/inspector.png");

const folder = await mkdtemp(join(tmpdir(), "reins-screenshot-"));
for (const [name, content] of Object.entries(files)) {
  await writeFile(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
}
const host = await createHost({ ...releaseHost(folder, { pace: 100 }), snapshots: true });

// The list of runs should show more than one kind of run.
const otherRuns = {
  "weekly-digest": { id: "digest", type: "prompt", prompt: "Pick the week's highlights." },
  "unpaid-order": { id: "paid", type: "wait", signal: "payment" },
  "deploy-staging": { id: "sign", type: "approval", prompt: "Deploy to staging?" },
};
for (const [name, step] of Object.entries(otherRuns)) {
  const other = await host.run({ schemaVersion: "1.0", name, steps: [step] });
  await other.result();
}
const run = await host.run(release);
await run.result();

const server = await serve(host, { page: inspector, by: "ada" });
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1440, height: 980 }, deviceScaleFactor: 1.5 });
await page.goto(`${server.url}/#token=${server.token}`);
await page.getByRole("link", { name: /release-notes/ }).waitFor();
await page.goto(`${server.url}/#/runs/${run.id}/graph/changelog`);
// The button is disabled for a moment after its card appears.
await page.getByRole("button", { name: "Approve", exact: true }).click({ trial: true });
await page.mouse.move(0, 0);
await page.screenshot({ path: picture, animations: "disabled" });

await browser.close();
await server.close();
await host.close();
await rm(folder, { recursive: true });
