// The `cwd` of a command. The policy judges it as a path that the call reads.
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { type CallFacts, type Confinement, ReinsError, type ToolContext } from "@reins/core";
import { diskPath } from "./files/borrowed.ts";
import { withFileErrors } from "./files/open.ts";
import { authorizedLocation, displayPath, isWithin, pathFacts } from "./files/paths.ts";

/** Naming the top of the workspace gives the same facts as naming no folder. */
function namesTop({ workspace }: Confinement, cwd: string): boolean {
  return [".", "./", workspace, `${workspace}/`].includes(cwd);
}

export async function folderFacts(confinement: Confinement, cwd = "."): Promise<CallFacts> {
  return namesTop(confinement, cwd) ? {} : pathFacts(confinement, cwd, "read");
}

/** Where `cwd` really leads, from the top of the workspace. Undefined if it names the top. */
export async function authorizedFolder(
  confinement: Confinement,
  cwd: string | undefined,
  context: ToolContext,
): Promise<string | undefined> {
  if (cwd === undefined || namesTop(confinement, cwd)) return undefined;
  const { real } = await authorizedLocation(confinement, cwd, "read", context);
  if (isWithin(confinement.workspace, real)) return displayPath(confinement, real);
  throw new ReinsError("DENIED", `${cwd} is outside the workspace, so no command starts there.`, {
    hint: `Use a folder inside ${confinement.workspace}.`,
  });
}

export async function requireFolder(confinement: Confinement, folder: string): Promise<void> {
  const stats = await withFileErrors(folder, () => stat(diskPath(confinement, join(confinement.workspace, folder))));
  if (stats.isDirectory()) return;
  throw new ReinsError("INVALID_ARGUMENTS", `${folder} is not a folder.`, {
    hint: "Give cwd the folder that holds it.",
  });
}
