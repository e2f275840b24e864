import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as sdk from "@cursor/sdk";
import { readJsonFile } from "@reins/harness-kit";

/** The part of `@cursor/sdk` that is used. */
export interface Sdk {
  Agent: { create(options: sdk.AgentOptions): Promise<Pick<sdk.SDKAgent, "send" | "close">> };
  Cursor: { models: typeof sdk.Cursor.models };
  JsonlLocalAgentStore: new (folder: string) => sdk.LocalAgentStore;
}

export interface SdkSource {
  /** Nothing if it is not installed. Does not load it, which is slow. */
  version(): Promise<string | undefined>;
  load(): Promise<Sdk>;
}

export const installedSdk: SdkSource = {
  async version() {
    let entry: string;
    try {
      entry = createRequire(import.meta.url).resolve("@cursor/sdk");
    } catch {
      return undefined;
    }
    return String((await readJsonFile(join(dirname(entry), "../../package.json")))?.version ?? "unknown");
  },
  load: () => import("@cursor/sdk"),
};
