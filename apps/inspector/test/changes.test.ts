import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fullAuto } from "../../../tests/support/host.ts";
import {
  git,
  hasSandbox,
  read,
  repositoryWith,
  shell,
  temporaryStateFolder,
  write,
} from "../../../tests/workspace/repository.ts";
import { hasChromium, isInSight, manifestOf, phone, scripted, useBrowser } from "./browser.ts";

describe.runIf(hasChromium && hasSandbox)("the Changes view", () => {
  const { served } = useBrowser();

  async function afterRun(files, steps, viewport) {
    temporaryStateFolder();
    const cwd = repositoryWith(files);
    vi.spyOn(process, "cwd").mockReturnValue(cwd);
    onTestFinished(() => void vi.restoreAllMocks());
    const { host, open } = await served({ ...scripted([]), policy: fullAuto, snapshots: true });
    await (await host.run(manifestOf("work", ...steps))).result();
    const tab = await open(viewport);
    await tab.reaches("completed");
    await tab.page.getByRole("link", { name: "changes" }).click();
    const diff = tab.page.getByRole("region", { name: "Diff" });
    return { ...tab, cwd, diff, headings: () => diff.getByRole("heading").allTextContents() };
  }

  test("shows the whole diff and each call's part, and undoes only what was confirmed", async () => {
    const { page, button, cwd, diff, headings } = await afterRun({ "a.txt": "a\n", "b.txt": "b\n", link: "x\n" }, [
      write("first", "a.txt", "<img src=x>\ndiff --git a/x b/x\n"),
      shell("second", "mv b.txt moved.txt; ln -sf a.txt link; printf '\\0' > data; echo z > z.txt"),
    ]);

    await expect
      .poll(headings, { timeout: 15_000 })
      .toEqual([
        "a.txt +2 −1",
        "data binary, new file",
        "link +1 −1, deleted file, new file mode 120000",
        "b.txt → moved.txt +0 −0",
        "z.txt +1 −0, new file",
      ]);
    expect(await diff.locator(".added").allTextContents()).toEqual([
      "+<img src=x>\n",
      "+diff --git a/x b/x\n",
      "+a.txt\n",
      "+z\n",
    ]);

    await page.getByRole("option", { name: /write/ }).click();
    await expect.poll(headings, { timeout: 15_000 }).toEqual(["a.txt +2 −1"]);
    await button("Undo what came after").click();
    await page.getByText("delete z.txt *").waitFor();
    expect(existsSync(join(cwd, "z.txt"))).toBe(true);
    await button(/^Confirm/).click();
    await page.getByText("Undone: 5 files changed").waitFor();
    expect(git(cwd, "status", "--porcelain")).toBe(" M a.txt\n");

    writeFileSync(join(cwd, "a.txt"), "later work\n");
    await button("Undo").click();
    await page.getByRole("alert").getByText("a.txt").waitFor();
    await button("Redo").click();
    await button(/^Confirm/).click();
    await page.getByText("Redone").waitFor();
    expect(read(cwd, "a.txt") + read(cwd, "z.txt")).toBe("later work\nz\n");
  });

  test("pages a long diff, and applies one worktree or makes a branch of it, on a phone", async () => {
    const pass = shell("make", "for n in $(seq 101); do echo {{ item }} > {{ item }}-$n.txt; done");
    const loop = { id: "each", type: "loop", worktree: true, loop: { maxIterations: 2 }, steps: [pass] };
    const { page, button, cwd, headings } = await afterRun({ "a.txt": "a\n" }, [loop], phone);

    await button("1 more file").click();
    await expect.poll(headings, { timeout: 15_000 }).toEqual([expect.stringMatching(/^0-\d+\.txt/)]);
    await page.getByLabel("Branch").fill("first");
    await button("Make a branch").click();
    await page.getByText("Made the branch first.").waitFor();
    await page.getByLabel("Folder").selectOption("each[1]");
    await button("Apply").click();
    await button("Confirm: Apply").scrollIntoViewIfNeeded();
    expect(await isInSight(button("Confirm: Apply"))).toBe(true);
    await button("Confirm: Apply").click();
    await page.getByText("Applied: 101 files").waitFor();

    expect(git(cwd, "show", "first:0-101.txt")).toBe("0\n");
    expect(["0-1.txt", "1-1.txt"].filter((name) => existsSync(join(cwd, name)))).toEqual(["1-1.txt"]);
  });
});
