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

test("one message to two processes at once starts one turn, which the other finishes when its own is killed", async () => {
  const data = project();
  const servers = await Promise.all([startServer(data), startServer(data)]);
  function api({ url }, user, path, body) {
    const headers = { "x-demo-user": `acme-${user}`, "content-type": "application/json" };
    return fetch(`${url}api/${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  }
  const messages = [{ id: "m1", role: "user", parts: [{ type: "text", text: "Where is order A1?" }] }];
  const [one, other] = await Promise.all(
    servers.map((server) => api(server, "customer", "chat/support", { id: "c", messages })),
  );

  /** Reads on, and gives all so far. */
  function readerOf({ body }) {
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    return async (wanted) => {
      while (!text.includes(wanted)) text += (await reader.read()).value ?? expect.unreachable(text);
      return text;
    };
  }
  const readOne = readerOf(one);
  const [, approvalId] = /"approvalId":"(.*?)"/.exec(await readOne('"waitingFor":"approval"'));
  // A chat that is read on the second server could take the answer up there. This one is opened once the first has it.
  await other.body.cancel();
  await api(servers[0], "supervisor", `approvals/${approvalId}/approve`, {});
  await readOne("Good");
  const readOther = readerOf(await api(servers[1], "customer", "chat/support/c/stream"));
  await readOther('"refunded":4200');
  await servers[0].kill();

  const streamed = await readOther("[DONE]");
  expect(streamed.match(/"delta":"Good/g)).toHaveLength(1);
  expect(streamed).toContain('"status":"completed"');
  const runs = await (await api(servers[1], "customer", "runs")).json();
  expect(runs).toHaveLength(1);
  expect(await (await api(servers[1], "customer", `runs/${runs[0].id}/events`)).text()).toMatch(/(run\.resumed.*){2}/s);
  expect(readFileSync(join(data, "refunds.txt"), "utf8")).toBe("acme A1 4200\n");
}, 180_000);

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

    // The next turn finishes, but its response is lost.
    await page.route("**/api/chat/support", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.getByLabel("Message").fill("Thanks");
    await button("Send").click();
    await button("Try again").click();
    await page.getByText("I will look into it.").waitFor();
    await page.getByRole("button", { name: "Stop", disabled: true }).waitFor();
    expect(await page.getByRole("alert").count()).toBe(0);
  });
});
