import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openHost } from "@reins/host";
import { onTestFinished } from "vitest";
import { fullAuto, manifest, ofType } from "../support/host.ts";

/** The host that the command would open in `cwd`. `config` is written there, unless it is null. */
export async function projectHost(cwd, config = { policy: fullAuto }) {
  if (config) writeFileSync(join(cwd, "reins.config.yaml"), JSON.stringify(config));
  const host = await openHost({ cwd });
  onTestFinished(() => host.close());

  async function finish(started) {
    const run = await started;
    const events = await Array.fromAsync(run.events());
    return {
      ...(await run.result()),
      events,
      warnings: run.warnings,
      notices: ofType(events, "notice").map(({ message }) => message),
      changed: ofType(events, "workspace.changed").map(({ files }) =>
        files.map(({ change, path }) => `${change} ${path}`),
      ),
    };
  }

  return {
    host,
    finish,
    run: (steps, options = {}) => finish(host.run(manifest(steps), { runId: "run", ...options })),
    async approveAndResume(runId = "run") {
      for (const { id } of await host.approvals(runId)) await host.approve(id);
      return finish(host.resume(runId));
    },
    async exportTo(file, runId = "run") {
      const warnings = [];
      const lines = await Array.fromAsync(host.export(runId, { onWarning: ({ message }) => warnings.push(message) }));
      writeFileSync(file, lines.join(""));
      return { text: lines.join(""), warnings };
    },
  };
}
