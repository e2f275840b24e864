// A message in a thread: Markdown from a model, plain text from a person, and attachments.
import type { MediaPart, Message, Part } from "@reins/core";
import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { fromBase64, imageTypes } from "../data/attachments.ts";
import { download } from "../data/download.ts";
import { bytes, mainArgument, oneLine } from "../data/format.ts";
import { Icon } from "./icon.tsx";
import { Markdown } from "./markdown.tsx";
import { Collapsible, Text, Value } from "./text.tsx";

/** Only what the message itself holds is shown. One that is given by its address is never fetched. */
function Attached({ part }: { part: MediaPart }): JSX.Element {
  const { data, mediaType = part.type } = part;
  const isImage = imageTypes.includes(mediaType);
  const type = isImage ? mediaType : "application/octet-stream";
  const blob = useMemo(() => (data === undefined ? undefined : fromBase64(data, type)), [data]);
  const source = useMemo(() => blob && isImage && URL.createObjectURL(blob), [blob]);
  useEffect(() => () => void (source && URL.revokeObjectURL(source)), [source]);

  const name = oneLine((part.type === "file" && part.name) || part.url || mediaType);
  if (source) return <img class="attached" src={source} alt={`Attached: ${name}`} />;
  return (
    <button type="button" class="chip" disabled={!blob} title="Download" onClick={() => blob && download(blob, name)}>
      <Icon name="file" />
      <span class="label">{name}</span>
      {blob && <span class="quiet">{bytes(blob.size)}</span>}
    </button>
  );
}

function PartView({ part, isMarkdown }: { part: Part; isMarkdown: boolean }): JSX.Element | null {
  switch (part.type) {
    case "text":
      if (part.text.trim() === "") return null;
      return isMarkdown ? <Markdown text={part.text} /> : <Text text={part.text.replace(/^\n+/, "")} format="prose" />;
    case "json":
      return <Value value={part.value} />;
    case "reasoning":
      return part.text ? (
        <Collapsible title="Reasoning">
          <Markdown text={part.text} />
        </Collapsible>
      ) : null;
    case "image":
    case "file":
      return <Attached part={part} />;
    case "tool-result":
      return (
        <Collapsible title={`Result of ${oneLine(part.result.name)}`}>
          <Value value={part.result.error ?? part.result.output} />
        </Collapsible>
      );
    case "tool-call":
      return <p class="quiet">{`${oneLine(part.call.name)} ${mainArgument(part.call.input)}`}</p>;
  }
}

interface Props {
  message: Message;
  caption?: string;
  /** Its calls have lines of their own. */
  withoutCalls?: boolean;
}

export function Said({ message: { role, content = [] }, caption, withoutCalls }: Props): JSX.Element {
  const parts = withoutCalls ? content.filter(({ type }) => type !== "tool-call") : content;
  return (
    <div class={`said by-${role}`}>
      {caption && <small class="quiet">{caption}</small>}
      {parts.map((part, index) => (
        <PartView key={index} part={part} isMarkdown={role === "assistant"} />
      ))}
    </div>
  );
}
