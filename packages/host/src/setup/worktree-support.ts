// What a command needs to run in a worktree: a sandbox that can keep it there, and that worktree's guard.
import { type Confinement, type Problem, ReinsError, type Sandbox, type WorktreeConfinement } from "@reins/core";
import type { Guard } from "./host-files/guard.ts";

interface KnownWorktree {
  guard: Guard;
  /** The confinement of the user's own workspace. */
  user: Confinement;
}

const known = new WeakMap<WorktreeConfinement, KnownWorktree>();

export function registerWorktree(worktree: WorktreeConfinement, parts: KnownWorktree): void {
  known.set(worktree, parts);
}

export function knownWorktree(worktree: WorktreeConfinement): KnownWorktree {
  const parts = known.get(worktree);
  if (parts) return parts;
  throw new ReinsError("SANDBOX_UNAVAILABLE", `The worktree ${worktree.root} was not opened by this host.`, {
    hint: "Pass on the confinement that the host gave, with the same `worktree` object.",
  });
}

/**
 * What to say before a run whose commands would work in a worktree. A sandbox that cannot keep them there is an error.
 * `sandbox: none` is the operator's choice to confine nothing, so it is only a warning.
 */
export function checkWorktreeSandbox(sandbox: Sandbox): Problem[] {
  if (sandbox.confinesWorktrees) return [];
  if (sandbox.name === "none") {
    const message =
      "With `sandbox: none`, commands start in the worktree but nothing keeps them there, and ignored folders such " +
      "as node_modules are empty.";
    return [{ severity: "warning", message, hint: "On Linux, set `sandbox: local`." }];
  }
  const platform = process.platform === "darwin" ? "macOS" : process.platform;
  const place = sandbox.name === "local" ? ` on ${platform}` : "";
  return [
    {
      severity: "error",
      message: `The sandbox "${sandbox.name}" cannot run commands in a worktree${place}.`,
      hint: "Use `sandbox: local` on Linux, take `shell` out of the policy's tools, or run without a worktree.",
    },
  ];
}

/** A sandbox that knows nothing of worktrees would leave the user's protected files readable. */
export function requireWorktreeSupport(sandbox: Sandbox): void {
  const error = checkWorktreeSandbox(sandbox).find(({ severity }) => severity === "error");
  if (error) throw new ReinsError("SANDBOX_UNAVAILABLE", error.message, { hint: error.hint });
}
