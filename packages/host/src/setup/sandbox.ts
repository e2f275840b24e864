import { type Confinement, ReinsError, type Sandbox } from "@reins/core";
import { adapterChoice } from "./adapter-choice.ts";
import { hasMethod } from "./code-options.ts";
import { forwardSandbox } from "./forward-sandbox.ts";
import type { Guard } from "./host-files/guard.ts";
import { importPackage } from "./packages.ts";
import type { Settings } from "./settings.ts";
import { knownWorktree, requireWorktreeSupport } from "./worktree-support.ts";

type SandboxFactory = (options: unknown, context: { projectDir: string }) => Sandbox;

/** Whether commands run in no sandbox. It opens none to find out. */
export function isUnconfined({ config, options }: Settings): boolean {
  if (hasMethod(options.sandbox, "exec")) return (options.sandbox as Sandbox).name === "none";
  return adapterChoice(config.sandbox, "local").type === "none";
}

export async function openSandbox({ config, options, baseDir }: Settings): Promise<Sandbox> {
  if (hasMethod(options.sandbox, "exec")) return options.sandbox as Sandbox;

  const { type, options: own } = adapterChoice(config.sandbox, "local");
  if (type !== "local" && type !== "none") {
    const adapter = await importPackage(`@reins/sandbox-${type}` as string, baseDir);
    const createSandbox = adapter.default as SandboxFactory;
    return createSandbox(own, { projectDir: baseDir });
  }

  if (Object.keys(own).length > 0) throw new ReinsError("INVALID_INPUT", `The sandbox "${type}" takes no options.`);
  const { localSandbox, unconfined } = await import("@reins/sandbox-local");
  return type === "local" ? localSandbox() : unconfined();
}

/**
 * Wraps a sandbox so that each command, and each confined server, is kept from the host files as they are by then.
 * `loadGuard` gives the guard of the user's workspace. A confinement from `confineWorktree` gets that worktree's guard.
 */
export function withHostFileGuard(sandbox: Sandbox, loadGuard: () => Promise<Guard>): Sandbox {
  if (sandbox.name === "none") return sandbox;
  const wrap = sandbox.wrap?.bind(sandbox);

  async function guardFor(confinement: Confinement): Promise<Guard> {
    if (!confinement.worktree) return loadGuard();
    requireWorktreeSupport(sandbox);
    return knownWorktree(confinement.worktree).guard;
  }

  return forwardSandbox(sandbox, {
    async exec(request) {
      // A code step runs in a scratch folder and reaches no workspace, so any sandbox can run it for a worktree.
      if (request.scratch) {
        const { worktree } = request.confinement;
        return sandbox.exec(worktree ? { ...request, confinement: knownWorktree(worktree).user } : request);
      }
      const guard = await guardFor(request.confinement);
      return guard.exec(sandbox, request);
    },
    wrap:
      wrap &&
      (async (argv, confinement, proxy) => {
        const guard = await guardFor(confinement);
        return wrap(argv, await guard.forServer(confinement), proxy);
      }),
  });
}
