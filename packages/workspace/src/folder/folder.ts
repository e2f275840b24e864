import { withFileErrorHints } from "../errors.ts";
import type { Folder, FolderRules } from "../types.ts";
import { folderOf, type Location, refuseDisplaced } from "./location.ts";
import { merge, versions } from "./merge.ts";
import { revealedAmong } from "./revealed.ts";
import { snapshot } from "./snapshot.ts";
import { write } from "./write.ts";

/** `find` is called on first use, and again only if it failed. */
export function openFolder(find: () => Promise<Location>, rules: FolderRules): Folder {
  let found: Location | undefined;
  async function location(): Promise<Location> {
    found ??= await find();
    refuseDisplaced(found);
    return found;
  }

  return {
    prefix: withFileErrorHints(async () => (await location()).prefix),
    snapshot: withFileErrorHints(async () => snapshot(await location(), rules)),
    versions: withFileErrorHints(async (paths) => versions(await location(), rules, paths)),
    revealed: withFileErrorHints(async (changes) => revealedAmong(await location(), changes)),
    merge: withFileErrorHints(async (changes) => merge(await location(), rules, changes)),
    write: withFileErrorHints(async (changes) => {
      const place = await location();
      await write({ store: place.store, root: folderOf(place), staging: place.staging }, rules, changes);
    }),
  };
}
