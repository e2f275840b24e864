import type { HostDecision } from "@reins/core";
import type { Scope } from "../journal/scope.ts";

/** Allowed and refused hosts are counted apart, so that a flood of one kind cannot hide the other. */
const maxHostsOfKind = 100;

/** Gives one call's `recordConnection`. However many connections the call makes, it adds a bounded number of records. */
export function connectionRecorder(scope: Scope, signal: AbortSignal): (decided: HostDecision) => Promise<void> {
  const recorded: Partial<Record<HostDecision["decision"], Map<string, Promise<void>>>> = {};

  return async (decided) => {
    signal.throwIfAborted();
    const { host, decision } = decided;
    const hosts = recorded[decision] ?? new Map<string, Promise<void>>();
    recorded[decision] = hosts;
    if (hosts.has(host) || hosts.size > maxHostsOfKind) return hosts.get(host);

    if (hosts.size < maxHostsOfKind) {
      scope.note({ type: "network.decided", ...decided });
    } else {
      const kind = decision === "allow" ? "allowed" : "refused";
      const message = `This call was ${kind} more than ${maxHostsOfKind} hosts. The rest are judged, but not recorded.`;
      scope.note({ type: "notice", level: "warning", message });
    }
    hosts.set(host, scope.flush());
    return hosts.get(host);
  };
}
