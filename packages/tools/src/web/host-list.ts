// Holds each request of `web_fetch`, redirects included, to `network.allow`.
import { decideHost, destinationOf } from "@reins/authority";
import { ReinsError, type ToolContext } from "@reins/core";

export interface HostList {
  /** Throws unless the URL's host is allowed. Gives the test for the addresses that its name resolves to. */
  admit(url: URL): Promise<(address: string) => boolean>;
  /** Records that an admitted name led to a private address after all. */
  recordPrivate(url: URL, error: ReinsError): Promise<void>;
}

export function hostListFor(allowed: string[], { recordConnection }: ToolContext): HostList {
  return {
    async admit(url) {
      const destination = destinationOf(url);
      const decided = decideHost(allowed, destination);
      await recordConnection?.(decided);
      if (decided.decision === "deny") throw new ReinsError("DENIED", `Denied by ${decided.rule}: ${decided.reason}`);
      return (address) => decideHost(allowed, destination, address).decision === "allow";
    },
    async recordPrivate(url, error) {
      const { host } = decideHost(allowed, destinationOf(url));
      await recordConnection?.({ host, decision: "deny", rule: "network.private", reason: error.message });
    },
  };
}
