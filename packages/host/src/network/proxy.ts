// Under `network.allow`, a command that may use the network gets none, and a proxy of its own instead.

import { type Confinement, type HostDecision, ReinsError, type Sandbox } from "@reins/core";
import type { ProxyOptions, RunningProxy } from "@reins/egress";
import { forwardSandbox } from "../setup/forward-sandbox.ts";
import { lazy } from "../setup/lazy.ts";
import { importPackage } from "../setup/packages.ts";
import type { Settings } from "../setup/settings.ts";
import { readSecrets } from "./secrets.ts";

const maxRefusalsNamed = 5;

/** Starts a proxy for one command or server. */
type StartProxy = (confinement: Confinement, onDecision: ProxyOptions["onDecision"]) => Promise<RunningProxy>;

/** Whether this host's commands go through its proxy. */
export function usesProxy({ config, policy }: Settings): boolean {
  return config.network !== undefined && policy.runtime.network_access;
}

/** Throws what would keep every command from starting. */
export async function requireProxy({ config, baseDir }: Settings, sandbox: Sandbox): Promise<void> {
  requireSupport(sandbox);
  readSecrets(config);
  await importPackage("@reins/egress", baseDir);
}

function requireSupport({ name, supportsProxy }: Sandbox): void {
  if (supportsProxy) return;
  const platform = process.platform === "darwin" ? "macOS" : process.platform;
  const place = name === "local" ? ` on ${platform}` : "";
  throw new ReinsError("SANDBOX_UNAVAILABLE", `The sandbox "${name}" cannot hold a command to network.allow${place}.`, {
    hint: "Use `sandbox: local` on Linux, take `shell` out of the policy's tools, or remove `network`.",
  });
}

export function proxyStarter({ config, baseDir }: Settings, sandbox: Sandbox): StartProxy {
  const egress = lazy(() => importPackage("@reins/egress", baseDir));
  return async ({ workspace }, onDecision) => {
    requireSupport(sandbox);
    const allow = config.network?.allow ?? [];
    const secrets = readSecrets(config);
    const { startProxy } = await egress();
    return startProxy({ allow, secrets, workspace, trustProxy: config.web?.trustProxy, onDecision });
  };
}

export function withProxy(settings: Settings, sandbox: Sandbox): Sandbox {
  const startProxy = proxyStarter(settings, sandbox);
  return forwardSandbox(sandbox, {
    async exec(request) {
      if (!request.confinement.network || request.scratch) return sandbox.exec(request);
      const refusals = collectRefusals();
      const proxy = await startProxy(request.confinement, async (decision) => {
        refusals.add(decision);
        await request.recordConnection?.(decision);
      });
      try {
        const result = await sandbox.exec({
          ...request,
          proxy,
          confinement: { ...request.confinement, network: false },
        });
        return { ...result, notes: [...(result.notes ?? []), ...refusals.take()] };
      } finally {
        await proxy.close();
      }
    },
  });
}

/** Keeps the first few refusals, for whoever must be told why a command failed. */
export function collectRefusals(): { add(decision: HostDecision): void; take(): string[] } {
  const reasons = new Set<string>();
  return {
    add({ decision, reason }) {
      if (decision === "allow" || reasons.has(reason)) return;
      reasons.add(reasons.size < maxRefusalsNamed ? reason : "More hosts were refused.");
    },
    take() {
      const taken = [...reasons];
      reasons.clear();
      return taken;
    },
  };
}
