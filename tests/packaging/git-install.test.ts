import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { reins, repository } from "../support/cli.ts";
import { commandWorks, emptyProject, hasRegistry, installedIn, installMs, run } from "./installed.ts";

describe.runIf(await hasRegistry())("npm install of the git repository", () => {
  const origin = emptyProject();
  const cwd = emptyProject();

  beforeAll(async () => {
    // A commit of its own, so that changes which are not committed yet are tested too.
    const git = (...args) => run("git", [`--git-dir=${origin}/.git`, `--work-tree=${repository}`, ...args]);
    await run("git", ["init", "-q", origin]);
    await git("add", "--all");
    await git("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "-qnm", "Test");
    await run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", `git+${pathToFileURL(origin)}`], {
      cwd,
    });
  }, installMs);

  commandWorks(cwd, "reins");

  test("the library can be imported, with its types", async () => {
    const program = `import { createHost, defineAgent } from "reins";
      import "reins/server";
      import { scriptedModel } from "reins/testkit";
      import { z } from "zod";
      const host = await createHost({ store: "memory:", models: { default: scriptedModel(['{"stars":4}']) } });
      const agent = defineAgent({ instruction: "Rate it.", output: z.object({ stars: z.int() }) });
      const { stars } = await host.generate(agent, "Hi");
      // @ts-expect-error: the types are the real ones, and not \`any\`.
      stars satisfies string;
      // @ts-expect-error: also those that come from another package.
      (await host.get("last")).usage satisfies string;
      console.log(stars);`;
    writeFileSync(join(cwd, "library.ts"), program);
    const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "esnext"];
    const checking = run(join(repository, "node_modules/.bin/tsc"), [...flags, "library.ts"], { cwd });
    expect((await checking.catch((error) => error)).stdout).toBe("");
    expect(await run(process.execPath, ["library.ts"], { cwd })).toMatchObject({ stdout: "4\n" });
  });

  test("a harness adapter is there", async () => {
    expect(await reins(["policy", "compile", "--target", "codex"], installedIn(cwd))).toMatchObject({ code: 0 });
    expect(existsSync(join(cwd, ".codex/config.toml"))).toBe(true);
  });

  test("the example runs, though its configuration imports a package that the project lacks", async () => {
    copyFileSync(join(repository, "examples/research-brief/reins.config.ts"), join(cwd, "brief.config.ts"));
    const agent = join(repository, "examples/research-brief/agent.yaml");
    const result = await reins(["run", agent, "--config", "brief.config.ts", "--var", "topic=tides"], installedIn(cwd));
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("two bulges") });
  });
});
