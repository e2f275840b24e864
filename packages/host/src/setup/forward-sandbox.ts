import type { Sandbox } from "@reins/core";

/** `sandbox` with some of its methods replaced. A spread would lose the methods of a class. */
export function forwardSandbox(sandbox: Sandbox, replaced: Pick<Sandbox, "exec" | "wrap">): Sandbox {
  return {
    name: sandbox.name,
    confinesWorktrees: sandbox.confinesWorktrees,
    supportsProxy: sandbox.supportsProxy,
    check: () => sandbox.check(),
    wrap: sandbox.wrap?.bind(sandbox),
    close: async () => sandbox.close?.(),
    ...replaced,
  };
}
