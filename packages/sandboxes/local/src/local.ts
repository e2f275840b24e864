import { type Problem, ReinsError, type Sandbox } from "@reins/core";
import { bubblewrap } from "./bubblewrap.ts";
import type { PlatformSandbox } from "./launch.ts";
import { seatbelt } from "./seatbelt.ts";

/** Confines commands with bubblewrap on Linux, and with sandbox-exec on macOS. */
export function localSandbox(): Sandbox {
  const sandbox = sandboxForPlatform();
  const requireSandbox = (): PlatformSandbox => {
    if (sandbox) return sandbox;
    throw new ReinsError("SANDBOX_UNAVAILABLE", `There is no local sandbox for ${process.platform}.`, {
      hint: "Run Reins on Linux (WSL 2 will do) or macOS, or set `sandbox: docker`.",
    });
  };

  return {
    name: "local",
    // sandbox-exec cannot mount, so it could not show a borrowed folder in a copy.
    confinesWorktrees: process.platform === "linux",
    // Only Linux can give a command a loopback of its own, on which the proxy is all that listens.
    supportsProxy: process.platform === "linux",
    exec: async (request) => requireSandbox().exec(request),
    wrap: async (argv, confinement, proxy) => requireSandbox().wrap(argv, confinement, proxy),
    async check(): Promise<Problem[]> {
      try {
        await requireSandbox().probe();
        return [];
      } catch (error) {
        if (!ReinsError.is(error)) throw error;
        return [{ severity: "error", message: error.message, hint: error.hint }];
      }
    },
  };
}

function sandboxForPlatform(): PlatformSandbox | undefined {
  if (process.platform === "linux") return bubblewrap();
  if (process.platform === "darwin") return seatbelt();
  return undefined;
}
