import { realpath } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isJsonObject, type JsonObject } from "@reins/core";
import { readJsonFile } from "@reins/harness-kit";

export interface InstalledSdk {
  version: string;
  entry: string;
  /** The folders of the SDK and of the packages that it loads. */
  folders: string[];
}

interface Package {
  /** Where it was found, which may be a link. */
  path: string;
  realPath: string;
  manifest: JsonObject;
}

/** Finds the SDK without loading it: in the user's project, where the hint installs it, or else beside this package. */
export async function findSdk(projectDir: string): Promise<InstalledSdk | undefined> {
  for (const from of [projectDir, dirname(fileURLToPath(import.meta.url))]) {
    const sdk = await findPackage("@cursor/sdk", from);
    if (!sdk) continue;
    const folders = new Set<string>();
    await collectFolders(sdk, folders);
    return {
      version: String(sdk.manifest.version),
      entry: join(sdk.realPath, String(sdk.manifest.main)),
      folders: [...folders],
    };
  }
  return undefined;
}

/** Finds a package's folder. `require.resolve` cannot, if the package leaves `package.json` out of its exports. */
async function findPackage(name: string, from: string): Promise<Package | undefined> {
  for (const folder of createRequire(join(from, "package.json")).resolve.paths(name) ?? []) {
    const path = join(folder, name);
    const manifest = await readJsonFile(join(path, "package.json"));
    if (manifest) return { path, realPath: await realpath(path), manifest };
  }
  return undefined;
}

/**
 * Adds the folders of a package and of its dependencies. Optional ones are the SDK's native programs, which it must not
 * use.
 */
async function collectFolders({ path, realPath, manifest }: Package, folders: Set<string>): Promise<void> {
  const visited = folders.has(realPath);
  folders.add(path).add(realPath);
  if (visited) return;
  const needed = [manifest.dependencies, manifest.peerDependencies].filter(isJsonObject).flatMap(Object.keys);
  for (const name of needed) {
    const dependency = await findPackage(name, realPath);
    if (dependency) await collectFolders(dependency, folders);
  }
}
