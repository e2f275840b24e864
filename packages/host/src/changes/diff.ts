import type { FileChange } from "@reins/workspace";
import { oidOf } from "@reins/workspace";
import type { DiffFile, DiffOptions, LeftOutFile, RunDiff } from "../api/changes.ts";
import { readContent } from "../workspace/content.ts";
import { findCall } from "./calls.ts";
import { type ChangeCheck, protectedCheck } from "./closed-paths.ts";
import { type Part, selectFolders } from "./folders.ts";
import { netChanges } from "./net-changes.ts";
import { changesIn, leftOutOf, type RunFiles, readRunFiles, refuseUnavailable, type Target } from "./run-files.ts";

/** A change, and which of the run's folders it was made in. */
interface Listed {
  change: FileChange;
  folder: number;
}

export async function diff(target: Target, options: DiffOptions, isTenantView: boolean): Promise<RunDiff> {
  const files = await readRunFiles(target);
  refuseUnavailable(files);
  const call = options.call === undefined ? undefined : findCall(files, options.call);
  const partsByFolder = selectFolders(files.folders, options.from)
    .map(({ parts }) => (call ? parts.filter(call.includes) : parts))
    .filter((parts) => parts.length > 0);

  const isProtected = protectedCheck(await target.workspace.confinement());
  const isWithheld = isTenantView ? await journalOnlyCheck(files, partsByFolder.flat()) : undefined;
  const { listed, leftOut } = await listChanges(
    files,
    partsByFolder,
    (each) => isProtected(each) ?? isWithheld?.(each),
  );

  const { offset = 0 } = options;
  const page = firstPage(listed.slice(offset), options);
  const { bytes, stats } = await render(target, page, options);
  const end = offset + page.length;
  return {
    runId: target.run.id,
    // Decoded only if it is read, since a patch can be longer than a string may be.
    get patch() {
      return bytes.toString();
    },
    bytes,
    files: stats,
    total: listed.length,
    ...(end < listed.length && { next: end }),
    leftOut,
    warnings: files.warnings,
  };
}

async function listChanges(
  files: RunFiles,
  partsByFolder: Part[][],
  check: ChangeCheck,
): Promise<{ listed: Listed[]; leftOut: LeftOutFile[] }> {
  const listed: Listed[][] = [];
  const leftOut: LeftOutFile[][] = [];
  // `git apply` would refuse the second of two worktrees that made the very same change.
  const seen = new Set<string>();
  const identityOf = ({ path, before, after }: FileChange): string =>
    [before?.oid, before?.mode, after?.oid, after?.mode, path].join(" ");

  for (const [folder, parts] of partsByFolder.entries()) {
    const net = await netChanges(files, parts, check);
    const changes = net.changes.filter((change) => !seen.has(identityOf(change)));
    for (const change of changes) seen.add(identityOf(change));
    listed.push(changes.map((change) => ({ change, folder })));
    leftOut.push(net.leftOut);
  }
  return { listed: listed.flat(), leftOut: leftOutOf([], leftOut.flat()) };
}

function firstPage(listed: Listed[], { limit, maxBytes = Infinity }: DiffOptions): Listed[] {
  let bytes = 0;
  return listed.slice(0, limit).filter(({ change }, index) => {
    bytes += (change.before?.size ?? 0) + (change.after?.size ?? 0);
    return index === 0 || bytes <= maxBytes;
  });
}

async function render(
  { workspace }: Target,
  page: Listed[],
  { stat }: DiffOptions,
): Promise<{ bytes: Buffer; stats: DiffFile[] }> {
  const patches: Uint8Array[] = [];
  const stats: DiffFile[][] = [];
  for (const listed of Map.groupBy(page, ({ folder }) => folder).values()) {
    const { objects, folder } = await workspace.snapshots();
    const changes = listed.map(({ change }) => change);
    stats.push(await objects.stat(changes));
    if (!stat) patches.push(await objects.patch(changes, { prefix: await folder.prefix() }));
  }
  return { bytes: Buffer.concat(patches), stats: stats.flat() };
}

/** All tenants share the object store, which also has the files that hold secrets. A tenant sees what its journal has. */
async function journalOnlyCheck({ blobs }: RunFiles, parts: Part[]): Promise<ChangeCheck> {
  const inJournal = new Set<string>();
  const withheld = new Set<string>();
  for (const { path, before, after } of changesIn(parts)) {
    for (const version of [before, after]) {
      if (!version || inJournal.has(version.oid)) continue;
      if (version.blob) inJournal.add(oidOf(await readContent(blobs, version.blob)));
      if (!inJournal.has(version.oid)) withheld.add(path);
    }
  }
  return ({ path }) => (withheld.has(path) ? "it holds a secret, or is part of a very large change" : undefined);
}
