import { type Problem, ReinsError, type Sandbox } from "@reins/core";
import { bubblewrap } from "./bubblewrap.ts";
import type { Confiner } from "./launch.ts";
import { seatbelt } from "./seatbelt.ts";

/** Confines commands with bubblewrap on Linux, and with sandbox-exec on macOS. */
export function localSandbox(): Sandbox {
  const confiner = process.platform === "linux" ? bubblewrap() : process.platform === "darwin" ? seatbelt() : undefined;
  const usable = (): Confiner => {
    if (confiner) return confiner;
    throw new ReinsError("SANDBOX_UNAVAILABLE", `There is no local sandbox for ${process.platform}.`, {
      hint: "Run Reins on Linux (WSL 2 will do) or macOS, or set `sandbox: docker`.",
    });
  };

  return {
    name: "local",
    exec: async (request) => usable().exec(request),
    wrap: async (argv, confinement) => usable().wrap(argv, confinement),
    async check(): Promise<Problem[]> {
      try {
        await usable().probe();
        return [];
      } catch (error) {
        if (!ReinsError.is(error)) throw error;
        return [{ severity: "error", message: error.message, hint: error.hint }];
      }
    },
  };
}
