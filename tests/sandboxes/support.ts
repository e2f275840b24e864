import { spawnSync } from "node:child_process";
import { ofType, project, reins, start } from "../support/cli.ts";
import { needs } from "../support/services.ts";

const probe = ["--unshare-all", "--ro-bind", "/", "/", "python3", "-V"];
export const canRunCode = needs("bubblewrap and Python", spawnSync("bwrap", probe).status === 0);

export const patiently = { timeout: 40_000, interval: 100 };
export const code = (id, language, text, more = {}) => ({ id, type: "code", language, code: text, ...more });
export const bash = (id, text, more) => code(id, "bash", text, more);

/** A project with one manifest, whose run has the id `run`. */
export function stage(steps, { config = {}, env = {}, files = {}, variables } = {}) {
  const manifest = { schemaVersion: "1.0", name: "test", variables, steps };
  const cwd = project({ "agent.yaml": manifest, "reins.config.yaml": config, ...files });
  const command = (...args) => reins(args, { cwd, env });
  const args = ["run", "agent.yaml", "--run-id", "run", "--json"];
  return {
    cwd,
    command,
    begin: () => start(args, { cwd, env }),
    async run() {
      const result = await command(...args);
      const created = ofType(result.events, "artifact.created").map(({ artifact }) => artifact);
      const { output, error } = result.events.at(-1) ?? {};
      return { ...result, output, error, created };
    },
  };
}
