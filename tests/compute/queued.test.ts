import { join } from "node:path";
import { createHost } from "@reins/host";
import { expect, onTestFinished, test } from "vitest";
import { command } from "../support/cli.ts";
import { configured, gate, manifestOf, strand } from "./support.ts";

test.each(["inline", "process"])(
  "recovery on the compute %s takes a run that has been queued for a minute, unless it is another compute's",
  async (type) => {
    const store = `sqlite:${join(configured({}), "runs.db")}`;
    const leave = (runId, compute, ageMs) => strand({ store, compute, runId, ageMs }, manifestOf(gate));
    await leave("foreign", "temporal:default/reins", 61_000);
    await leave("stranded", "process", 61_000);
    await leave("recent", "process", 0);

    const child = { type, command: [...command, "worker", "--stdio"], cwd: configured({ store }) };
    const host = await createHost({ store, compute: type === "inline" ? type : child });
    onTestFinished(() => host.close());
    const results = await Promise.all((await host.recover()).map((run) => run.result()));
    expect(results).toMatchObject([{ runId: "stranded", status: "suspended", reason: "approval" }]);
    for (const runId of ["recent", "foreign"]) expect(await host.get(runId)).toMatchObject({ queued: true });
  },
);
