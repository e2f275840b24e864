import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import type { HostOptions } from "@reins/host";
import { shopActions } from "./actions.ts";
import { model } from "./scripted-model.ts";

/** The host's configuration, with its journal in `folder`. */
export function shopHost(database: DatabaseSync, folder: string): HostOptions {
  return {
    models: { default: model },
    store: `sqlite:${join(folder, "reins.db")}`,
    workspace: import.meta.dirname,
    policy: join(import.meta.dirname, "policy.yaml"),
    actions: shopActions(database),
    envelope: { realms: ["support", "billing"], blastRadius: 5, rate: { calls: 100, per: "1m" } },
  };
}
