// The host's methods that take runs into the store and out of it.
import { resolve } from "node:path";
import type { Host } from "../api/host.ts";
import { refuseUnknownOptions } from "../method-options.ts";
import { exportRun } from "../runs/export.ts";
import { importRun } from "../runs/import.ts";
import { prune } from "../runs/prune.ts";
import { summaryOf } from "../runs/views.ts";
import type { HostView } from "./view.ts";

type Methods = Pick<Host, "export" | "import" | "prune" | "erase">;

export function storageMethods(view: HostView): Methods {
  const { parts, live, tenant, find, storeForStreaming } = view;
  const { services, settings } = parts;
  const { store } = services;

  return {
    async *export(runId, options) {
      const run = await find(runId);
      yield* exportRun(storeForStreaming, run, options?.onWarning);
    },

    async import(file) {
      const runId = await importRun(store, resolve(settings.cwd, file), tenant);
      return summaryOf(await find(runId));
    },

    prune: (options) => prune(parts, tenant, options),

    async erase(options?: unknown) {
      refuseUnknownOptions("erase", options, []);
      const { erase } = await import("../erase/erase.ts");
      return parts.beforeClosing(erase(parts, live, tenant));
    },
  };
}
