import type { DiffFile, RunDiff } from "@reins/host";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Clipped, request, runPath } from "../data/api.ts";
import { download } from "../data/download.ts";
import { count, escapeInvisible, plural } from "../data/format.ts";
import { useAction, usePolled } from "../data/hooks.ts";
import { type FilePatch, splitPatch } from "../data/patch.ts";
import { ErrorMessage } from "../parts/common.tsx";
import { LeftOut } from "../parts/files.tsx";
import { Text } from "../parts/text.tsx";

function FileDiff({ file, patch }: { file: DiffFile; patch: FilePatch | undefined }): JSX.Element {
  const name = file.from === undefined ? file.path : `${file.from} → ${file.path}`;
  const size = file.binary ? "binary" : `+${count(file.added)} −${count(file.removed)}`;
  return (
    <article>
      <h3>
        {escapeInvisible(name)} <span class="quiet">{[size, ...(patch?.notes ?? [])].join(", ")}</span>
      </h3>
      {patch?.hunks && <Text text={patch.hunks} format="diff" />}
    </article>
  );
}

interface Props {
  runId: string;
  /** Chooses a folder, and maybe a call, as the API's query. */
  choice: Record<string, string>;
  /** The diff is fetched again when this changes. */
  version: string;
}

/** A diff, a page of files at a time. */
export function Diff({ runId, choice, version }: Props): JSX.Element {
  // Pages differ in length, so going back needs the start of each earlier one.
  const [offsets, setOffsets] = useState([0]);
  const query = new URLSearchParams({ ...choice, offset: String(offsets.at(-1)) });
  const { value: page, error } = usePolled<Clipped<RunDiff>>(`${runPath(runId, "diff")}?${query}`, version);
  const saving = useAction();

  async function save(): Promise<void> {
    const response = await request(`${runPath(runId, "patch")}?${new URLSearchParams(choice)}`);
    download(await response.blob(), `${runId}.patch`);
  }

  const patches = splitPatch(page?.patch ?? "");
  const next = page?.next;
  return (
    <section aria-label="Diff">
      <ErrorMessage message={error?.message ?? saving.error} />
      {page?.files.map((file, index) => (
        <FileDiff key={`${index} ${file.path}`} file={file} patch={patches[index]} />
      ))}
      {page?.total === 0 && <p class="quiet">The files are as they were.</p>}
      {page?.clipped && <p class="callout is-waiting">This diff is too long to show whole. The patch has all of it.</p>}
      <LeftOut files={page?.leftOut ?? []} />
      <div class="actions">
        {offsets.length > 1 && (
          <button type="button" class="button" onClick={() => setOffsets(offsets.slice(0, -1))}>
            Previous files
          </button>
        )}
        {page && next !== undefined && (
          <button type="button" class="button" onClick={() => setOffsets([...offsets, next])}>
            {plural(page.total - next, "more file")}
          </button>
        )}
        {page && page.total > 0 && (
          <button type="button" class="button" disabled={saving.busy} onClick={() => saving.run(save)}>
            Download the patch
          </button>
        )}
      </div>
    </section>
  );
}
