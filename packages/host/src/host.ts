// Puts a `Host` together. Each method checks its options, finds the run in the caller's tenant, and delegates the work.
import { ReinsError } from "@reins/core";
import { resolveOwnPackagesFrom } from "@reins/formats";
import type { Host } from "./api/host.ts";
import { daemonMethods } from "./daemon/methods.ts";
import { approvalMethods } from "./methods/approvals.ts";
import { changeMethods } from "./methods/changes.ts";
import { projectMethods } from "./methods/project.ts";
import { readMethods } from "./methods/read.ts";
import { startMethods } from "./methods/start.ts";
import { steerMethods } from "./methods/steer.ts";
import { storageMethods } from "./methods/storage.ts";
import { createView } from "./methods/view.ts";
import type { HostOptions, OpenOptions } from "./options.ts";
import { createLiveAttempts, type LiveAttempts } from "./runs/live-attempts.ts";
import { ownUrl } from "./setup/bundled.ts";
import { assemble, type Parts } from "./setup/parts.ts";
import { openSettings, settingsFrom } from "./setup/settings.ts";
import { withOtlp } from "./setup/telemetry.ts";

/** A host from a configuration given in code. Relative paths start at the working folder. */
export async function createHost(options: HostOptions = {}): Promise<Host> {
  const parts = await assemble(await settingsFrom(options));
  return buildHost(parts, createLiveAttempts(parts));
}

/** A host from a configuration file, as the `reins` command finds it. */
export async function openHost(options: OpenOptions = {}): Promise<Host> {
  resolveOwnPackagesFrom(ownUrl);
  const settings = await withOtlp(await openSettings(options));
  const parts = await assemble(settings);
  return buildHost(parts, createLiveAttempts(parts));
}

/** Builds the host itself or, given a `tenant`, a view of it that has only that tenant's runs. */
function buildHost(parts: Parts, live: LiveAttempts, tenant?: string): Host {
  const view = createView(parts, live, tenant, () => host);
  const host: Host = {
    warnings: parts.warnings,
    ...startMethods(view),
    ...steerMethods(view),
    ...readMethods(view),
    ...changeMethods(view),
    ...approvalMethods(view),
    ...storageMethods(view),
    ...projectMethods(view),
    ...daemonMethods(view, tenant),

    forTenant(id) {
      const leavesTenant = tenant !== undefined && id !== tenant;
      if (typeof id !== "string" || id === "" || leavesTenant) {
        throw new ReinsError(
          "INVALID_INPUT",
          "forTenant needs a tenant's id, and cannot leave the tenant that it is called on.",
        );
      }
      return buildHost(parts, live, id);
    },

    async close() {
      // All tenants share the store and the connections, so closing one tenant's view does nothing.
      if (tenant !== undefined) return;
      parts.beginClosing();
      await live.interruptAll();
      await parts.close();
    },
  };
  return host;
}
