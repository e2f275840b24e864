// The host's methods for daemons and triggers. What they need is loaded when one is first called.
import { ReinsError } from "@reins/core";
import type { Host } from "../api/host.ts";
import { refuseUnknownOptions } from "../method-options.ts";
import type { DaemonHost } from "./daemon.ts";

export function daemonMethods(
  own: DaemonHost,
  tenant: string | undefined,
): Pick<Host, "daemon" | "triggers" | "receiveWebhook"> {
  const { parts } = own;
  return {
    async daemon(options = {}) {
      if (tenant !== undefined) {
        throw new ReinsError("INVALID_INPUT", "A daemon serves every tenant, so start it on the host itself.");
      }
      const { startDaemon } = await import("./daemon.ts");
      return startDaemon(own, options, "daemon");
    },

    async triggers(options?: unknown) {
      refuseUnknownOptions("triggers", options, []);
      const { listTriggers } = await import("../triggers/status.ts");
      return listTriggers(parts, tenant);
    },

    async receiveWebhook(trigger, delivery) {
      if (typeof delivery?.headers?.get !== "function" || !(delivery.body instanceof Uint8Array)) {
        throw new ReinsError("INVALID_INPUT", "A delivery has `headers`, a Headers, and `body`, the request's bytes.");
      }
      const { receiveWebhook } = await import("../triggers/webhook.ts");
      return parts.beforeClosing(receiveWebhook(parts, tenant, trigger, delivery));
    },
  };
}
