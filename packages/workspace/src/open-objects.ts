import { resolve } from "node:path";
import { withFileErrorHints } from "./errors.ts";
import { openFolder } from "./folder/folder.ts";
import { locate } from "./folder/location.ts";
import { requireGit } from "./git.ts";
import { collect } from "./store/collect.ts";
import { inStore, makeStore, missingObjects, readObjects, writeObjects } from "./store/objects.ts";
import { patch, stat } from "./store/patch.ts";
import { squash } from "./store/three-way.ts";
import { changesBetween } from "./store/trees.ts";
import type { ObjectStore } from "./types.ts";

/** Makes the store if need be. Throws `GIT_UNAVAILABLE` if git is missing or too old. */
export const openObjects = withFileErrorHints(async (folder: string): Promise<ObjectStore> => {
  const store = resolve(folder);
  await requireGit();
  await makeStore(store);
  const context = inStore(store);
  return {
    path: store,
    read: withFileErrorHints((oids) => readObjects(context, oids)),
    missing: withFileErrorHints((oids) => missingObjects(context, oids)),
    write: withFileErrorHints((contents) => writeObjects(store, contents)),
    changesBetween: withFileErrorHints((from, to) => changesBetween(context, from, to)),
    squash: withFileErrorHints((changes) => squash(store, changes)),
    patch: withFileErrorHints((changes, options) => patch(store, changes, options?.prefix)),
    stat: withFileErrorHints((changes) => stat(store, changes)),
    folder: (path, rules) => openFolder(() => locate(store, path), rules),
    collect: withFileErrorHints((keep, recordedBefore) => collect(store, keep, recordedBefore)),
  };
});
