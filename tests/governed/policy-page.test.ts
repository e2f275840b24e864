import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openHost } from "@reins/host";
import { expect, onTestFinished, test } from "vitest";
import { project, reins, repository } from "../support/cli.ts";

const page = readFileSync(join(repository, "docs/policy.md"), "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);
const [policy, config, suggested, ...others] = blocks("yaml");
const setUp = (text = policy) =>
  project({ "policy.yaml": text, "reins.config.yaml": `policy: policy.yaml\n${config}` });

test("the policy page's YAML is valid, and gives the output that the page shows", async () => {
  expect(others).toEqual([]);
  const cwd = setUp();
  expect(await reins(["validate", "policy.yaml", "reins.config.yaml"], { cwd })).toMatchObject({ code: 0 });
  const withSuggested = project({ "reins.config.yaml": suggested });
  const checked = await reins(["policy", "check", "shell", '{"command":"npm test"}', "--json"], { cwd: withSuggested });
  expect(JSON.parse(checked.stdout)).toMatchObject({ decision: "allow" });
  const [, input, output] = /^\$ reins policy check shell '(.*?)'\n(.*)/s.exec(blocks("console")[0]);
  expect((await reins(["policy", "check", "shell", input], { cwd })).stdout).toBe(output);
});

test.each(["guarded-auto", "full-auto"])("the policy page's commands get its verdicts under %s", async (mode) => {
  const host = await openHost({ cwd: setUp(policy.replace("approval: guarded-auto", `approval: ${mode}`)) });
  onTestFinished(() => host.close());
  const rows = [...page.matchAll(/^\| `(.*)` \| (ask|allow) \| (ask|allow) \|/gm)];
  expect(rows).toHaveLength(4);
  for (const [, commands, guarded, full] of rows) {
    for (const command of commands.split("`, `")) {
      const { decision } = await host.checkPolicy("shell", { command });
      expect([command, decision]).toEqual([command, mode === "full-auto" ? full : guarded]);
    }
  }
});
