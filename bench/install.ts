import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { type InstallSize, installSize, sizeOf } from "../scripts/install-size.ts";
import type { Figures } from "./figures.ts";
import { buildFirstRelease } from "./first-release.ts";
import { firstRelease } from "./workloads.ts";

function folderOf(peer: string): string {
  return join(import.meta.dirname, "peers", peer);
}

/** Installs a peer in its own folder, at the versions pinned there. Throws if npm cannot. */
function installFromNpm(peer: string): void {
  const flags = ["--no-package-lock", "--no-audit", "--no-fund", "--prefer-offline"];
  // Claude Code puts its program in place with a script. No other peer needs one.
  if (peer !== "claude-code") flags.push("--ignore-scripts");
  const { status, stderr, error } = spawnSync("npm", ["install", ...flags], { cwd: folderOf(peer), encoding: "utf8" });
  if (status !== 0) throw new Error(`npm could not install it: ${error?.message ?? stderr.slice(-500)}`);
}

/** Gives true, or throws. */
export function installPeer(peer: string): true {
  if (peer === firstRelease) buildFirstRelease();
  else installFromNpm(peer);
  return true;
}

/** The size of each peer's install, and of a real install of Reins's packed host. */
export async function installSizes(peers: string[]): Promise<Record<string, Figures>> {
  const figures = ({ packages, megabytes }: InstallSize): Figures => ({ packages, installed: megabytes * 1e6 });
  const others = peers.map((peer) => [peer, figures(sizeOf(folderOf(peer)))]);
  return { reins: figures(await installSize()), ...Object.fromEntries(others) };
}
