// The words of a reply as chunks of the AI SDK's UI message stream. Each model call is a step of the message.
import type { UIMessageChunk } from "ai";
import type { View } from "../handler/view-schemas.ts";

type Parts = View<"Message">["content"];

export interface ReplyWriter {
  /** Shows as much of a reply as has been written. */
  grow(textSoFar: string): UIMessageChunk[];
  /** Takes back the text of a call that broke off, and will be made again. */
  retract(): UIMessageChunk[];
  /** Leaves the text as it is, for a reply that will never be finished. */
  leave(): UIMessageChunk[];
  /** Makes the step hold exactly the recorded reply, whatever of it was shown. */
  complete(parts: Parts): UIMessageChunk[];
  /** To be called before something else is added to the message. With `apart`, that gets a step of its own. */
  interject(apart?: boolean): UIMessageChunk[];
  end(): UIMessageChunk[];
}

export function dataUrlOf({ mediaType, data = "" }: { mediaType?: string; data?: string }): {
  mediaType: string;
  url: string;
} {
  const type = mediaType ?? "application/octet-stream";
  return { mediaType: type, url: `data:${type};base64,${data}` };
}

export function createReplyWriter(): ReplyWriter {
  const id = "text";
  let hasStep = false;
  /** The step holds nothing but the reply that is being written, so a `reset-step` loses nothing else. */
  let isOnlyDraft = false;
  /** What has been sent of that reply. */
  let draft = "";

  function newStep(): UIMessageChunk[] {
    const chunks: UIMessageChunk[] = hasStep ? [{ type: "finish-step" }] : [];
    hasStep = true;
    return [...chunks, { type: "start-step" }];
  }

  function stepForReply(): UIMessageChunk[] {
    if (isOnlyDraft) return [];
    isOnlyDraft = true;
    return newStep();
  }

  function grow(textSoFar: string): UIMessageChunk[] {
    if (textSoFar.length <= draft.length) return [];
    const opening: UIMessageChunk[] = draft === "" ? [...stepForReply(), { type: "text-start", id }] : [];
    const delta = textSoFar.slice(draft.length);
    draft = textSoFar;
    return [...opening, { type: "text-delta", id, delta }];
  }

  function leave(): UIMessageChunk[] {
    if (draft === "") return [];
    draft = "";
    isOnlyDraft = false;
    return [{ type: "text-end", id }];
  }

  function retract(): UIMessageChunk[] {
    // A harness may make a call before it reports the text that came first. That text then stays.
    if (draft === "" || !isOnlyDraft) return leave();
    draft = "";
    return [{ type: "reset-step" }];
  }

  function complete(parts: Parts): UIMessageChunk[] {
    const shown = parts.filter(({ type }) => type !== "tool-call");
    const [first, ...rest] = shown;
    if (draft !== "" && first?.type === "text" && first.text.startsWith(draft)) {
      return [...grow(first.text), ...leave(), ...rest.flatMap(wholePart)];
    }
    // Reasoning is not streamed, and belongs before the text.
    const chunks = [...retract(), ...stepForReply(), ...shown.flatMap(wholePart)];
    isOnlyDraft = false;
    return chunks;
  }

  function interject(apart = false): UIMessageChunk[] {
    isOnlyDraft = false;
    return apart ? newStep() : [];
  }

  function end(): UIMessageChunk[] {
    return hasStep ? [...leave(), { type: "finish-step" }] : [];
  }

  return { grow, retract, leave, complete, interject, end };
}

function wholePart(part: Parts[number]): UIMessageChunk[] {
  if (part.type === "image" || part.type === "file") return part.data ? [{ type: "file", ...dataUrlOf(part) }] : [];
  if (part.type !== "text" && part.type !== "reasoning") return [];
  const { type, text } = part;
  return [
    { type: `${type}-start`, id: type },
    { type: `${type}-delta`, id: type, delta: text },
    { type: `${type}-end`, id: type },
  ];
}
