import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ReinsError } from "@reins/core";
import { contains, resolveLinks, startCleanupProcess } from "@reins/sandbox-kit";

/** A Unix socket's whole path must fit in 108 bytes. */
const maxParentBytes = 70;

/** A private folder for one proxy's socket. It is removed even if the host is killed. */
export async function makeProxyFolder(workspace: string): Promise<{ path: string; remove(): Promise<void> }> {
  // A sandbox hides each of these from commands, unless it is in the workspace.
  const parent = [tmpdir(), "/tmp", "/var/tmp"]
    .filter((folder) => existsSync(folder))
    .map((folder) => resolveLinks(folder))
    .find((folder) => Buffer.byteLength(folder) <= maxParentBytes && !contains(workspace, folder));
  if (parent === undefined) {
    throw new ReinsError("SANDBOX_UNAVAILABLE", "The proxy needs a temporary folder outside the workspace.", {
      hint: "Set TMPDIR to one with a short path.",
    });
  }

  const path = mkdtempSync(join(parent, "reins-proxy-"));
  const cleanup = await startCleanupProcess({ setup: ":", cleanup: '[ ! -e "$1" ] || rm -rf -- "$1"' }, [path]);
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true });
      return cleanup.release();
    },
  };
}
