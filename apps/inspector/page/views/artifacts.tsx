import type { Artifact } from "@reins/core";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { request, runPath } from "../data/api.ts";
import { imageTypes } from "../data/attachments.ts";
import { download } from "../data/download.ts";
import { bytes, escapeInvisible } from "../data/format.ts";
import { useAction } from "../data/hooks.ts";
import { Empty, ErrorMessage } from "../parts/common.tsx";
import { Icon } from "../parts/icon.tsx";
import { Rows } from "../parts/rows.tsx";
import { Text } from "../parts/text.tsx";
import type { ViewProps } from "./view.ts";

const maxPreviewBytes = 5_000_000;
const textTypes = /^text\/|json|xml|yaml|javascript/;
/** Logs and source files have no type of their own, so their content decides. */
const unknownType = "application/octet-stream";

function Preview({ runId, artifact }: { runId: string; artifact: Artifact }): JSX.Element {
  const { id, name, mediaType, size } = artifact;
  const [preview, setPreview] = useState<{ text?: string; picture?: string }>();
  const { error, run } = useAction();
  async function fetchContent(): Promise<Blob> {
    const response = await request(runPath(runId, "artifacts", id));
    return response.blob();
  }
  const isPicture = imageTypes.includes(mediaType);
  const canPreview = size <= maxPreviewBytes && (isPicture || textTypes.test(mediaType) || mediaType === unknownType);

  useEffect(() => {
    let picture: string | undefined;
    async function load(): Promise<void> {
      const blob = await fetchContent();
      if (isPicture) {
        picture = URL.createObjectURL(new Blob([blob], { type: mediaType }));
        setPreview({ picture });
        return;
      }
      const text = await blob.text();
      const isBinary = mediaType === unknownType && (text.includes("\0") || text.includes("\uFFFD"));
      setPreview(isBinary ? {} : { text });
    }
    if (canPreview) void run(load);
    return () => {
      if (picture) URL.revokeObjectURL(picture);
    };
  }, []);

  async function save(): Promise<void> {
    download(await fetchContent(), name.slice(name.lastIndexOf("/") + 1));
  }

  return (
    <section class="artifact" aria-label="Preview">
      <header>
        <h3>{escapeInvisible(name)}</h3>
        <button type="button" class="button" onClick={() => run(save)}>
          Download
        </button>
      </header>
      <ErrorMessage message={error} />
      {preview?.picture && <img src={preview.picture} alt={name} onError={() => setPreview({})} />}
      {preview?.text !== undefined && <Text text={preview.text} format="plain" />}
      {!canPreview && <p class="quiet">There is no preview for a file of this type or size.</p>}
      {preview && !preview.picture && preview.text === undefined && (
        <p class="quiet">This is neither text nor an image that can be shown.</p>
      )}
    </section>
  );
}

export function Artifacts({ id, record: { artifacts } }: ViewProps): JSX.Element {
  const [chosen, setChosen] = useState<(typeof artifacts)[number]>();
  const selected = chosen ?? artifacts[0];
  if (!selected) {
    return (
      <Empty icon="file" title="No artifacts">
        Files that a code step writes, and tool results too large for the model, appear here.
      </Empty>
    );
  }
  return (
    <div class="table artifacts">
      <Rows label="Artifacts" rows={artifacts} selected={selected} onSelect={(row) => setChosen(row)}>
        {({ name, path, mediaType, size }) => (
          <>
            <span class="name">
              <Icon name="file" />
              <span class="label">
                {escapeInvisible(name)} <span class="quiet">{path}</span>
              </span>
            </span>
            <span class="label quiet">{mediaType}</span>
            <span class="figure">{bytes(size)}</span>
          </>
        )}
      </Rows>
      <Preview key={selected.id + selected.name} runId={id} artifact={selected} />
    </div>
  );
}
