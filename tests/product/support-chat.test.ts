// The example's real server and page, in Chromium. Its model is scripted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { hasChromium, useBrowser } from "../../apps/inspector/test/browser.ts";
import { project, repository } from "../support/cli.ts";

async function startServer(data, port = "0") {
  const file = join(repository, "examples/support-chat/server.ts");
  const env = { ...process.env, DATA: data, PORT: port };
  const child = spawn(process.execPath, ["--conditions=@reins/source", file], {
    cwd: data,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  onTestFinished(kill);
  const [line] = await Promise.race([once(child.stdout, "data"), exited]);
  return { url: new URL(/http\S+/.exec(line)[0]), kill };
}

describe.skipIf(!hasChromium)("the support chat", () => {
  const { visit } = useBrowser();

  test("is killed during an approval and during a reply, and makes one refund and the whole reply", {
    timeout: 180_000,
  }, async () => {
    const data = project();
    const refundsFile = join(data, "refunds.txt");
    let server = await startServer(data);
    const { url } = server;
    const { page, button, newTab } = await visit(`${url}?as=acme-customer`);
    const reply = () => page.locator("article.assistant > *").allTextContents();
    await page.getByText("The model is scripted").waitFor();
    await page.getByLabel("Message").fill("Where is order A1?");
    await button("Send").click();
    await page.getByText("waiting for a supervisor").waitFor();

    await server.kill();
    await page.getByText("Reconnecting").waitFor();
    expect(existsSync(refundsFile)).toBe(false);
    server = await startServer(data, url.port);

    const other = await newTab(`${url}?as=globex-supervisor`);
    await other.page.getByText("Nothing is waiting.").waitFor();
    await other.page.goto(`${url}?as=globex-customer`);
    await other.button("Send").waitFor();
    expect(await other.page.locator("article").count()).toBe(0);

    await other.page.goto(`${url}?as=acme-supervisor`);
    await page.getByText("Reconnecting").waitFor({ state: "hidden" });
    const halfWritten = page.waitForFunction(() => document.body.textContent.includes("Good news"), null, {
      polling: 10,
    });
    await other.button("Approve").click();
    await halfWritten;
    await server.kill();
    await page.getByText("Reconnecting").waitFor();
    expect((await reply()).at(-1)).toMatch(/^Good news(?!.*was lost\.$)/);

    await startServer(data, url.port);
    await page.getByRole("button", { name: "Stop", disabled: true }).waitFor();
    const whole = [
      "Let me look that up.",
      "orders__get: done",
      "That parcel was lost. I will ask for a refund.",
      "orders__refund: done",
      "Good news: order A1 is refunded. The money goes back to the card that you paid with, and should be there within five working days. We are sorry that your parcel was lost.",
    ];
    expect(await reply()).toEqual(whole);
    await page.reload();
    await button("Send").waitFor();
    expect(await reply()).toEqual(whole);
    expect(readFileSync(refundsFile, "utf8")).toBe("acme A1 4200\n");
  });
});
