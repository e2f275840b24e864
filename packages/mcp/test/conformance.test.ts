import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { folder, here, reference } from "./support.ts";

const client = `${process.execPath} --conditions=@reins/source ${here("fixtures/conformance-client.ts")}`;

/** What the suite printed, whether or not it passed. */
async function suite(...args) {
  const run = promisify(execFile)(process.execPath, [reference("conformance"), ...args], { cwd: folder() });
  const { stdout, stderr } = await run.catch((failure) => failure);
  return stdout + stderr;
}

// It measures the delay of a reconnection, which a busy machine stretches. So it runs alone.
const timed = "sse-retry";

test("every client scenario of the official conformance suite passes", { timeout: 180_000 }, async () => {
  const [list, report] = await Promise.all([
    suite("list", "--client"),
    suite("client", "--command", client, "--suite", "all", "--timeout", "150000"),
  ]);
  const scenarios = [...list.matchAll(/^ {2}- (\S+)/gm)].map(([, name]) => name);
  expect(scenarios).toHaveLength(26);
  for (const scenario of scenarios.filter((name) => name !== timed)) {
    expect(report).toMatch(new RegExp(`^✓ ${scenario}: [1-9]\\d* passed, 0 failed$`, "m"));
  }
});

test(`the official conformance scenario ${timed} passes`, { timeout: 60_000, retry: 2 }, async () => {
  expect(await suite("client", "--command", client, "--scenario", timed)).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
});
