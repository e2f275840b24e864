import type { Artifact } from "@reins/core";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { request, runPath } from "../data/api.ts";
import { bytes, revealed } from "../data/format.ts";
import { useAction } from "../data/hooks.ts";
import { Icon } from "../parts/icon.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty, Failure } from "../parts/small.tsx";
import { Text } from "../parts/text.tsx";
import type { ViewProps } from "./view.ts";

const largestPreview = 5_000_000;
/** Not SVG, which can hold a script: it is shown as text. */
const pictures = /^image\/(png|jpeg|gif|webp)$/;
const texts = /^text\/|json|xml|yaml|javascript/;
/** Logs and source files have no type of their own, so their content decides. */
const untyped = "application/octet-stream";

function Opened({ runId, artifact }: { runId: string; artifact: Artifact }): JSX.Element {
  const { id, name, mediaType, size } = artifact;
  const [preview, setPreview] = useState<{ text?: string; picture?: string }>();
  const { error, run } = useAction();
  const content = async (): Promise<Blob> => (await request(runPath(runId, "artifacts", id))).blob();
  const isPicture = pictures.test(mediaType);
  const canPreview = size <= largestPreview && (isPicture || texts.test(mediaType) || mediaType === untyped);

  useEffect(() => {
    let picture: string | undefined;
    async function load(): Promise<void> {
      const blob = await content();
      if (isPicture) picture = URL.createObjectURL(new Blob([blob], { type: mediaType }));
      const text = picture ? undefined : await blob.text();
      const isBinary = mediaType === untyped && (text?.includes("\0") || text?.includes("\uFFFD"));
      setPreview(isBinary ? {} : { picture, text });
    }
    if (canPreview) void run(load);
    return () => picture && URL.revokeObjectURL(picture);
  }, []);

  async function save(): Promise<void> {
    const href = URL.createObjectURL(await content());
    Object.assign(document.createElement("a"), { href, download: name.split("/").at(-1) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  return (
    <section class="artifact" aria-label="Preview">
      <header>
        <h3>{revealed(name)}</h3>
        <button type="button" class="button" onClick={() => run(save)}>
          Download
        </button>
      </header>
      <Failure message={error} />
      {preview?.picture && <img src={preview.picture} alt={name} onError={() => setPreview({})} />}
      {preview?.text !== undefined && <Text text={preview.text} look="plain" />}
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
                {revealed(name)} <span class="quiet">{path}</span>
              </span>
            </span>
            <span class="label quiet">{mediaType}</span>
            <span class="figure">{bytes(size)}</span>
          </>
        )}
      </Rows>
      <Opened key={selected.id + selected.name} runId={id} artifact={selected} />
    </div>
  );
}
