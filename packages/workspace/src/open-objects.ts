import { resolve } from "node:path";
import { explained } from "./errors.ts";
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
export const openObjects = explained(async (folder: string): Promise<ObjectStore> => {
  const store = resolve(folder);
  await requireGit();
  await makeStore(store);
  const context = inStore(store);
  return {
    path: store,
    read: explained((oids) => readObjects(context, oids)),
    missing: explained((oids) => missingObjects(context, oids)),
    write: explained((contents) => writeObjects(store, contents)),
    changesBetween: explained((from, to) => changesBetween(context, from, to)),
    squash: explained((changes) => squash(store, changes)),
    patch: explained((changes, options) => patch(store, changes, options?.prefix)),
    stat: explained((changes) => stat(store, changes)),
    folder: (path, rules) => openFolder(() => locate(store, path), rules),
    collect: explained((keep) => collect(store, keep)),
  };
});
