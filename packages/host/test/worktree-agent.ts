// The host's confinement around the built-in tools, with no run. A child process can load this too.
import { join } from "node:path";
import { createAuthority } from "@reins/authority";
import { localSandbox } from "@reins/sandbox-local";
import { memoryStore } from "@reins/store-memory";
import { builtInToolset } from "@reins/tools";
import { confinementOf } from "../src/setup/confinement.ts";
import { createGuard } from "../src/setup/host-files/guard.ts";
import { withHostFileGuard } from "../src/setup/sandbox.ts";
import { openSettings } from "../src/setup/settings.ts";
import { confineWorktree } from "../src/setup/worktree-confinement.ts";

export const env = {
  PATH: process.env.PATH,
  GIT_AUTHOR_NAME: "Tester",
  GIT_AUTHOR_EMAIL: "tester@example.com",
  GIT_COMMITTER_NAME: "Tester",
  GIT_COMMITTER_EMAIL: "tester@example.com",
};

/** An agent in the project at `cwd`. Its `inWorktree` gives one in a copy. */
export async function agentIn(cwd, inner = localSandbox()) {
  const settings = await openSettings({ cwd });
  const store = memoryStore();
  const user = await confinementOf(settings, [join(cwd, ".reins")]);
  const userGuard = createGuard(settings, store, user);
  const sandbox = withHostFileGuard(inner, async () => userGuard);
  const signal = new AbortController().signal;

  function agentWith(confinement, guard) {
    const warnings = [];
    const tools = builtInToolset({
      confinement,
      sandbox: async () => sandbox,
      environment: [],
      maxOutputBytes: 30_000,
    });

    function sh(script, changes = {}) {
      const limits = { timeoutMs: 60_000, maxOutputBytes: 100_000 };
      const warn = (message) => warnings.push(message);
      return sandbox.exec({ argv: ["sh", "-c", script], env, confinement, signal, warn, ...limits, ...changes });
    }

    /** Gives the tool's output, or the name of the rule that denied the call. */
    async function call(name, input) {
      const tool = tools.find((each) => each.name === name);
      const facts = await tool.inspect(input);
      const authority = createAuthority({ policy: settings.policy, rules: [], confinement: await guard.confinement() });
      const principal = { id: "tester" };
      const decision = authority.decide({ tool, input, facts, principal, envelopes: [{}] });
      if (decision.decision === "deny") return { denied: decision.rule };
      return (await tool.run(input, { principal, signal, facts, constraints: {} })).output;
    }
    return { sh, call, warnings, confinement };
  }

  async function inWorktree(folders) {
    const { confinement, guard } = await confineWorktree(settings, store, user, folders);
    return agentWith(confinement, guard);
  }
  return { ...agentWith(user, userGuard), inWorktree, sandbox };
}
