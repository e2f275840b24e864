import { execFileSync } from "node:child_process";
import { startModelServer } from "@reins/testkit";
import { expect, onTestFinished, test } from "vitest";
import { project, reins } from "../support/cli.ts";
import { projectFrom } from "../support/docs.ts";
import { follow } from "../support/follow.ts";
import { calls, dollarReply, profile } from "./support.ts";

test("the page's configuration and program run", async () => {
  const cwd = projectFrom("docs/quotas.md");
  expect(await follow("docs/quotas.md", cwd)).toEqual([0]);
  const printed = execFileSync(process.execPath, ["--conditions=@reins/source", "plans.ts"], { cwd, encoding: "utf8" });
  expect(JSON.parse(printed)).toMatchObject([
    { tenant: "acme", limits: { maxCostUsd: 100 }, used: { concurrentRuns: 1 } },
  ]);
});

test("the command says which quota a run waits for and what to do, and that works", async () => {
  const server = await startModelServer(() => dollarReply);
  onTestFinished(server.close);
  const configWith = (maxCostUsd) => ({
    providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
    models: { default: { id: "scripted/model", ...profile } },
    quotas: [{ per: "host", period: "3650d", maxCostUsd }],
    compute: "process",
  });
  const cwd = project({ "agent.json": calls(2), "reins.config.yaml": configWith(1), "raised.yaml": configWith(2) });

  const { code, stderr } = await reins(["run", "agent.json"], { cwd });
  expect(code).toBe(3);
  expect(stderr).toMatch(/The quota of the host is used up until \S+: maxCostUsd is 1\./);
  expect(stderr).toMatch(/raised it under `quotas`.*\n +reins resume --all/);
  expect((await reins(["quotas"], { cwd })).stdout).toMatch(/host +- +\$1\.0000 of \$1 +- +- +1 /);
  expect(await reins(["resume", "--all", "--config", "raised.yaml"], { cwd })).toMatchObject({
    code: 0,
    stdout: "Done.\n",
  });
});
