import { existsSync, lstatSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ReinsError } from "@reins/core";
import { contains, resolveLinks, startCleanupProcess } from "@reins/sandbox-kit";

/** A Unix socket's whole path must fit in 108 bytes. */
const maxParentBytes = 60;
/** By the folder that holds each. */
const folders = new Map<string, string>();

/** The private folder for this process's sockets. It is removed when the process ends, even if it is killed. */
export async function proxyFolder(workspace: string): Promise<string> {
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

  const known = folders.get(parent);
  // A system's cleaner may have removed it while the host was idle, and another user taken its name.
  if (known && lstatSync(known, { throwIfNoEntry: false })?.uid === process.getuid?.()) return known;
  const path = mkdtempSync(join(parent, "reins-proxy-"));
  folders.set(parent, path);
  await startCleanupProcess({ setup: ":", cleanup: 'rm -rf -- "$1"', background: true }, [path]);
  return path;
}
