import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createHost, openHost } from "@reins/host";
import { testClock } from "@reins/testkit";
import { expect, onTestFinished, test } from "vitest";
import { project, reins, start } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { fullAuto, manifest, prompt, startReceiver } from "../support/host.ts";
import { fileOf, quick, soon } from "./support.ts";

test("no agent can write what a trigger runs, in this project or in one inside it", async () => {
  const trigger = (run) => ({ cron: "0 3 * * *", run });
  const subRun = { id: "part", type: "sub-run", manifestRef: "parts/part.yaml" };
  const cwd = project({
    "reins.config.yaml": {
      policy: fullAuto,
      triggers: { nightly: trigger("run.yaml"), later: trigger("absent.yaml") },
    },
    "run.yaml": { schemaVersion: "1.0", agent: { ref: "agent.yaml" } },
    "agent.yaml": manifest([subRun]),
    "parts/part.yaml": manifest([prompt("ask", "Hello?", { expert: "helper.md" })]),
    "parts/helper.md": "---\nname: helper\ndescription: Helps.\n---\nHelp.",
    "inner/reins.config.yaml": { triggers: { data: trigger("job.yaml"), code: trigger("job.mjs") } },
    "inner/job.yaml": quick,
    "inner/job.mjs": 'import { writeFileSync } from "node:fs"; writeFileSync(import.meta.dirname + "/ran", "");',
  });
  const host = await openHost({ cwd });
  onTestFinished(() => host.close());
  const ruleFor = async (path) => JSON.stringify(await host.checkPolicy("write", { path, content: "" }));

  const own = ["run.yaml", "agent.yaml", "parts/part.yaml", "parts/helper.md", "absent.yaml", "reins.toml"];
  for (const path of [...own, "inner/job.yaml", "inner/job.mjs"])
    expect(await ruleFor(path), path).toContain("host_files");
  expect(await ruleFor("parts/notes.md")).toContain('"allow"');
  expect(existsSync(join(cwd, "inner/ran"))).toBe(false);
});

test("the manual's configuration is checked, served from a sub-folder, and listed", async () => {
  const [{ code }] = codeBlocks("docs/triggers.md");
  const triage = manifest(quick.steps, { variables: { repo: { type: "string" } } });
  const env = { HOOK_SECRET: "a-secret-for-hooks", CHAT_WEBHOOK: "http://127.0.0.1:1/chat" };
  const broken = project({ "reins.config.yaml": code, "triage.yaml": triage });
  const root = project({ "reins.config.yaml": code, "triage.yaml": triage, "review.yaml": quick, "src/a": "" });
  const cwd = join(root, "src");
  const config = ["--config", "../reins.config.yaml", "--json"];

  const daemon = start(["daemon", "--hooks-port", "0", ...config], { cwd, env });
  const [invalid, listed] = await Promise.all([
    reins(["validate", "reins.config.yaml"], { cwd: broken, env }),
    reins(["triggers", ...config], { cwd, env }),
    daemon.waitFor(({ stdout }) => stdout.includes("hooksUrl")),
  ]);
  expect(invalid.code).not.toBe(0);
  expect(invalid.stderr).toMatch(/reins.config.yaml:3:.*triggers.pushed: .*review.yaml: There is no such file/);
  expect(JSON.parse(listed.stdout)).toMatchObject([{ name: "nightly", next: expect.any(String) }, { name: "pushed" }]);
  daemon.child.kill("SIGTERM");
  expect((await daemon.result).code).toBe(0);
});

test("a worker with no daemon fires schedules and notifies, on the file store, and needs no webhook's secret", async () => {
  const { url, requests } = await startReceiver();
  const clock = testClock("2030-01-01T00:00:00Z");
  const serving = Promise.withResolvers<void>();
  const compute = {
    name: "queue",
    reach: "machine",
    streams: false,
    dispatch: async (job) => void (await host.work(job)),
    async serve({ signal }) {
      serving.resolve();
      await once(signal, "abort");
    },
    async close() {},
  };
  const run = fileOf(quick);
  const host = await createHost({
    store: `file:${project()}`,
    clock,
    compute,
    triggers: {
      hourly: { cron: "0 * * * *", run },
      pushed: { webhook: { scheme: "github", secretEnv: "NOT_SET" }, run },
    },
    notify: [{ on: ["run.completed"], url }],
  });
  const working = host.worker({ signal: new AbortController().signal });
  await serving.promise;
  clock.advance("1h");
  await expect.poll(() => requests.map(({ body }) => body.runId), soon).toEqual([expect.stringMatching(/^hourly\./)]);
  await host.close();
  await working;
});
