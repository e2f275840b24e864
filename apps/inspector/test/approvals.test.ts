import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { project } from "../../../tests/support/cli.ts";
import { desktop, hasChromium, isInSight, manifestOf, phone, useBrowser } from "./browser.ts";
import { files } from "./scene.ts";

const gate = { id: "gate", type: "approval", prompt: "Ship order {{ item }}?", onDeny: "continue" };
const orders = (concurrency) => ({
  ...manifestOf("orders", { id: "each", type: "loop", loop: { source: "orders", concurrency }, steps: [gate] }),
  variables: { orders: ["A", "B", "C"] },
});
const write = (content) => ({ id: "save", type: "tool", tool: "write", input: { path: "notes.txt", content } });
const lines = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join("");
const widths = [desktop, phone];

describe.runIf(hasChromium)("approving in the inspector", () => {
  const { served } = useBrowser();

  async function waiting(manifest, more = {}) {
    const policy = { ...files["policy.yaml"], runtime: { ...files["policy.yaml"].runtime, tools: ["write"] } };
    const folder = project({ "policy.yaml": policy });
    const options = { store: "memory:", workspace: folder, policy: join(folder, "policy.yaml"), sandbox: "none" };
    const { host, open } = await served({ ...options, ...more });
    const result = await (await host.run(manifest)).result();
    expect(result).toMatchObject({ status: "suspended" });
    return { host, open, runId: result.runId, approvals: await host.approvals(), notes: join(folder, "notes.txt") };
  }

  async function centreOf(locator) {
    await locator.click({ trial: true });
    const { x, y, width, height } = await locator.boundingBox();
    return [x + width / 2, y + height / 2];
  }

  test("on a phone the first screen has the request, uncovered, and Cancel comes after it", async () => {
    const { open } = await waiting({ ...orders(5), variables: { orders: [..."ABCDE"] } });
    const { page, button } = await open(phone);
    const approve = button("Approve").first();
    await approve.waitFor();

    expect(await isInSight(page.getByText("Ship order A?"))).toBe(true);
    expect(await isInSight(approve)).toBe(true);
    expect((await button("Cancel run").boundingBox()).y).toBeGreaterThan((await approve.boundingBox()).y);
    expect(await button("Approve").last().isDisabled()).toBe(true);
  });

  test("the ask of labels shows how each arrived, as text, and offers no grant", async () => {
    const policy = { ...files["policy.yaml"], labels: { private: ["write"], outbound: ["write"] } };
    policy.runtime = { ...policy.runtime, approval: "full-auto", tools: ["write", "read"] };
    const path = "<b>note.txt";
    const steps = [
      { ...write("{{ event }}"), input: { path, content: "{{ event }}" } },
      { id: "look", type: "tool", tool: "read", input: { path }, outputVariable: "note" },
      { ...write("{{ note }}"), id: "again" },
    ];
    const { host, open } = await served({ store: "memory:", workspace: project(), policy });
    const manifest = { ...manifestOf("leak", ...steps), variables: { event: "Hello" } };
    await (await host.run(manifest, { labels: { event: ["untrusted"] } })).result();
    const { page, button } = await open(desktop);

    const trail = `the starting value of event → variable event → file ${path} → variable note`;
    await page.locator(".approval .labels").getByText(trail).waitFor();
    expect(await button("Always allow").count()).toBe(0);
  });

  test("Always allow says what it grants, and spares the next write its question", async () => {
    vi.stubEnv("XDG_STATE_HOME", project());
    onTestFinished(() => void vi.unstubAllEnvs());
    const steps = [write("one"), { ...write("two"), id: "again" }, { ...gate, prompt: "Ship it?" }];
    const { host, open, notes } = await waiting(manifestOf("twice", ...steps));
    const { page, button } = await open(phone);
    await page.getByText("Also grant, from now on, writing and editing the workspace's files.").waitFor();

    await button("Always allow").click();
    await page.getByText("Ship it?").first().waitFor();
    const [{ id }] = await host.grants();
    await page.getByText(`reins grants revoke ${id}`).first().waitFor();
    expect(readFileSync(notes, "utf8")).toBe("two");
    expect(await button("Always allow").count()).toBe(0);
  });

  test.each(widths)(
    "a long diff cannot be approved until every line has been on screen, at $width px",
    async (size) => {
      const { host, open, notes } = await waiting(manifestOf("long", write(lines(150))));
      const { page, button, reaches } = await open(size);
      await page.getByText("+line 150").waitFor();

      // This jumps to the end, past the middle.
      await button("Approve").press("Enter");
      await button(/Show the rest/).waitFor();
      expect(await isInSight(page.getByText("+line 150"))).toBe(true);
      expect(await button("Approve").isDisabled()).toBe(true);

      await button(/Show the rest/).focus();
      let sawMiddle = false;
      while ((await button(/Show the rest/).count()) > 0) {
        await page.keyboard.press("Enter");
        await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
        sawMiddle ||= await isInSight(page.getByText("+line 75"));
      }
      expect([sawMiddle, existsSync(notes), (await host.approvals()).length]).toEqual([true, false, 1]);
      await button("Approve").click();
      await reaches("completed");
      expect(readFileSync(notes, "utf8")).toBe(lines(150));
    },
  );

  test("a request that was cut must be loaded, and a preview without its middle comes with the arguments", async () => {
    const half = "word ".repeat(20_000);
    const { open } = await waiting(manifestOf("huge", write(`${half}THE MIDDLE${half}`)));
    const { page, button } = await open();

    await button(/Load all of it to approve/).click();

    await page.locator(".arguments").getByText("THE MIDDLE").waitFor();
    await page.getByText("lacks its middle").waitFor();
    expect(await button("Approve").isDisabled()).toBe(true);
  });

  test.each([
    { concurrency: 3, size: desktop },
    { concurrency: 1, size: phone },
  ])("a second click in the same place approves nothing more, at $size.width px", async ({ concurrency, size }) => {
    const { host, open } = await waiting(orders(concurrency));
    const { page, button } = await open(size);
    const place = await centreOf(button("Approve").first());

    await page.mouse.click(...place);
    await page.getByText("Approved by ada: Ship order A?").waitFor();
    const next = page.getByRole("region").filter({ hasText: "Ship order B?" });
    await next.locator("button[aria-disabled=false]", { hasText: "Deny" }).waitFor();
    const underPointer = await page.evaluate(
      ([x, y]) => document.elementFromPoint(x, y).closest(".approval").textContent,
      place,
    );
    await page.mouse.click(...place);

    expect(underPointer).toContain("Approved by ada: Ship order A?");
    expect((await host.approvals())[0].reason).toBe("Ship order B?");
  });

  test.each([
    { name: "Approve", top: 140 },
    { name: "Deny", top: 200 },
  ])("on a scrolled phone the next card does not take the place of $name", async ({ name, top }) => {
    const { open } = await waiting(orders(1));
    const { page, button } = await open(phone);
    await page.locator(".box").first().waitFor();
    await page.evaluate((y) => scrollTo(0, y), top);
    const place = await centreOf(button(name));

    await page.mouse.click(...place);

    const next = page.getByRole("region").filter({ hasText: "Ship order B?" });
    await next.locator("button[aria-disabled=false]", { hasText: "Deny" }).waitFor();
    const underPointer = await page.evaluate(
      ([x, y]) => document.elementFromPoint(x, y).closest(".approval").textContent,
      place,
    );
    expect(underPointer).toContain("by ada: Ship order A?");
  });

  test("on a phone the answer to a long diff stays in sight when it is asked again", async () => {
    const { open, notes } = await waiting(manifestOf("long", write(lines(61))));
    const { page, button } = await open(phone);
    await button(/Show the rest/).focus();
    while ((await button(/Show the rest/).count()) > 0) {
      await page.keyboard.press("Enter");
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    }
    writeFileSync(notes, "mine\n");

    await button("Approve").click();

    const again = page.getByRole("region", { name: "Asked again: allow write?" });
    await again.locator("button[aria-disabled=false]", { hasText: "Deny" }).waitFor();
    expect(await isInSight(page.getByText("Approved by ada: write notes.txt"))).toBe(true);
    expect(await isInSight(again.getByRole("heading"))).toBe(true);
  });

  test("on a phone the focus stays in the run after a keyboard answer to the last card", async () => {
    const { open } = await waiting(manifestOf("one", { ...gate, prompt: "Go?" }));
    const { page, button } = await open(phone);

    await button("Deny").press("Enter");

    await page.getByLabel("Answers").waitFor();
    expect(await page.locator("main:focus-within").count()).toBe(1);
  });

  test("a step whose answer is kept says answered, and its loop does once no pass waits", async () => {
    const { host, open, approvals } = await waiting(orders(3));
    await host.approve(approvals[0].id, { by: "bob" });
    const { page, button, details } = await open();
    await page.getByText("Approved by bob").waitFor();

    await button(/^gate/).click();
    expect(await details.getByRole("link", { name: "0 answered" }).count()).toBe(1);
    expect(await button(/^each.*loop/).textContent()).toContain("loop · waiting");
    for (const { id } of approvals.slice(1)) await host.approve(id, { by: "bob" });
    await button(/^each.*loop · answered/).waitFor();
  });

  test("a click on a button that has only just moved there does nothing", async () => {
    const { host, open } = await waiting(orders(3));
    const { page, button } = await open();
    await centreOf(button("Approve").first());

    await button("Approve")
      .first()
      .evaluate((approve) => {
        approve.closest(".summary").style.paddingTop = "80px";
        approve.dispatchEvent(new MouseEvent("click", { detail: 1 }));
      });
    await button("Deny").first().click();

    await page.getByText("Denied by ada: Ship order A?").waitFor();
    expect(await host.approvals()).toHaveLength(2);
  });

  test("each answer leaves a line that outlasts a reload, also one that lost or came from elsewhere", async () => {
    const { host, open, runId, approvals } = await waiting(orders(3));
    const { page, button, newTab } = await open();
    await page.getByRole("link", { name: "Inbox" }).click();
    // The other answer arrives while this one is on its way.
    await page.route("**/deny", async (route) => {
      await host.approve(approvals[0].id, { by: "bob" });
      await route.continue();
    });

    await button("Deny").first().click();
    const lost = page.locator(".outcome", { hasText: "Your Deny did not count" });
    await lost.getByText("Approved by bob: Ship order A?").waitFor();
    await host.deny(approvals[1].id, { by: "eve", note: "No stock." });
    await page.locator(".outcome", { hasText: "No stock." }).getByText("Denied by eve: Ship order B?").waitFor();

    const other = await newTab(new URL(`#/runs/${runId}`, page.url()).href);
    await other.page.getByText("Denied by eve: Ship order B?").waitFor();
    await other.page.close();
    await host.cancel(runId);
    await page.getByText("Withdrawn: Ship order C?").waitFor();
    await page.reload();
    await lost.getByText("Approved by bob: Ship order A?").waitFor();
    expect(await page.locator(".outcome").count()).toBe(3);
  });

  test("after an answer by keyboard the focus is on its outcome, and Tab leads to the next request", async () => {
    const { open } = await waiting(orders(3));
    const { page, button } = await open();

    await button("Deny").first().press("Enter");

    await page.locator(":focus").getByText("Denied by ada: Ship order A?").waitFor();
    await page.keyboard.press("Tab");
    await page.locator(".approval:focus-within").getByText("Ship order B?").waitFor();
  });

  test("a file that changed is asked about again, below the first answer and with the reason", async () => {
    const { open, notes } = await waiting(manifestOf("notes", write("new\n")));
    const { page, button, reaches } = await open();
    writeFileSync(notes, "mine\n");

    await button("Approve").click();

    const again = page.getByRole("region", { name: "Asked again: allow write?" });
    await again.getByText(/the file changed after it was shown/).waitFor();
    await again.getByText("-mine").waitFor();
    await page.getByText("Approved by ada: write notes.txt").waitFor();
    await again.getByRole("button", { name: "Deny" }).click();
    await reaches("failed");
    expect(readFileSync(notes, "utf8")).toBe("mine\n");
  });

  test("an Action shows its arguments with their defaults, beside a dry run that leaves them out", async () => {
    const input = z.object({ amount: z.number(), currency: z.string().default("EUR") });
    const pay = { name: "pay", description: "Pay.", realm: "bank", kind: "write", input, run: () => "Paid." };
    const step = { id: "pay", type: "tool", tool: "pay", input: { amount: 50 } };
    const { open } = await waiting(manifestOf("pay", step), { actions: [{ ...pay, dryRun: () => "One payment." }] });
    const { page } = await open();

    await page.getByText("One payment.").waitFor();
    expect(await page.locator(".arguments").textContent()).toMatch(/as the tool will get them.*"currency": "EUR"/s);
  });

  test("a denied pass is marked as denied, and every pass can be opened from the graph", async () => {
    const { host, open, runId, approvals } = await waiting(orders(3));
    for (const { id, reason } of approvals) await host[reason.includes("B") ? "deny" : "approve"](id, { by: "bob" });
    await (await host.resume(runId)).result();
    const { page, button, details } = await open();

    await button(/^gate.*1 denied/).click();
    await details.getByText(/^Denied by bob at/).waitFor();
    await details.getByRole("link", { name: "0 completed" }).click();
    await details.getByText(/^Approved by bob at/).waitFor();
    await page.getByRole("link", { name: "timeline" }).click();
    await page.getByRole("option", { name: /^each\[1\].*denied/ }).waitFor();
    await page.getByRole("option", { name: /^each\[2\].*completed/ }).waitFor();
  });

  test("Resume is offered after a kept answer, and not once a denial has ended the run", async () => {
    const { host, open, approvals } = await waiting(manifestOf("one", { ...gate, prompt: "Go?", onDeny: undefined }));
    await host.deny(approvals[0].id, { by: "bob" });
    const { page, button, reaches } = await open();
    await page.getByText("Denied by bob: Go?").waitFor();
    expect(await button(/^gate/).textContent()).toContain("approval · answered");

    await button("Resume").press("Enter");

    await reaches("failed");
    await page.getByText("A resume would end in the same way.").waitFor();
    expect(await button("Resume").count()).toBe(0);
    expect(await page.locator("main :focus").count()).toBe(1);
  });
});
