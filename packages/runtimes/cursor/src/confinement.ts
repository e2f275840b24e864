import { fileURLToPath } from "node:url";
import type { InstalledSdk } from "./sdk.ts";

const fromSource = import.meta.url.endsWith(".ts");
const program = fileURLToPath(new URL(fromSource ? "./sdk-process.ts" : "./sdk-process.js", import.meta.url));

/**
 * Node's arguments for the SDK's process. Under Node's permission model it can read its own code, read and write the
 * `privateFolders`, and start no program, thread or addon.
 */
export function confinedArguments(sdk: InstalledSdk, privateFolders: string[]): string[] {
  const readable = [program, ...sdk.folders, ...privateFolders];
  return [
    "--permission",
    "--no-warnings",
    ...readable.map((path) => `--allow-fs-read=${path}`),
    ...privateFolders.map((path) => `--allow-fs-write=${path}`),
    // From Node 25 the model covers the network too, and the SDK has to reach the gateway.
    ...(process.allowedNodeEnvironmentFlags.has("--allow-net") ? ["--allow-net"] : []),
    program,
    sdk.entry,
  ];
}
