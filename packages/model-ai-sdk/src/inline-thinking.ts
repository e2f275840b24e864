import { knownContextWindow } from "./catalog.ts";
import type { Target } from "./target.ts";

interface Tag {
  open: string;
  close: string;
}

/** How a model may write its thinking at the start of its text, where a server with no reasoning parser leaves it. */
export interface ThinkingStyle {
  tags: Tag[];
  /** Where a lone `</think>` ends thinking. Some chat templates write `<think>` themselves, so the reply lacks it. */
  unopened: "never" | "on its own line" | "anywhere";
}

const usualTags = [
  { open: "<think>", close: "</think>" },
  { open: "<seed:think>", close: "</seed:think>" },
  { open: "[THINK]", close: "[/THINK]" },
  { open: "◁think▷", close: "◁/think▷" },
];
const googleTag = { open: "<thought>", close: "</thought>" };

export function thinkingStyle(
  { family, modelId }: Pick<Target, "family" | "modelId">,
  expectsJson: boolean,
): ThinkingStyle {
  const isVendorModel = knownContextWindow(modelId) !== undefined;
  // The vendor's own API has a field for thinking, so a tag in the text is one that the prompt asked for.
  if (isVendorModel && family !== "other") return { tags: [], unopened: "never" };
  const tags = /gem(ini|ma)/i.test(modelId) ? [...usualTags, googleTag] : usualTags;
  if (isVendorModel) return { tags, unopened: "never" };
  return { tags, unopened: expectsJson ? "anywhere" : "on its own line" };
}

export interface InlineThinking {
  /** `before + thinking + after + answer` is the whole text. */
  before: string;
  thinking: string;
  after: string;
  answer: string;
}

/** Splits a text into the thinking that it starts with and the answer. Undefined if it has no thinking. */
export function splitThinking(text: string, { tags, unopened }: ThinkingStyle): InlineThinking | undefined {
  const trimmed = text.trimStart();
  const tag = tags.find(({ open }) => trimmed.startsWith(open));
  if (!tag) return unopened === "never" ? undefined : splitUnopened(text, unopened === "anywhere");
  const start = text.length - trimmed.length + tag.open.length;
  const end = text.indexOf(tag.close, start);
  return end < 0 ? splitAt(text, start, text.length, "") : splitAt(text, start, end, tag.close);
}

function splitUnopened(text: string, anywhere: boolean): InlineThinking | undefined {
  const end = text.search(anywhere ? /<\/think>/ : /^<\/think>$/m);
  if (end < 0 || (anywhere && isJson(text))) return undefined;
  const earlier = text.slice(0, end);
  const inCodeFence = earlier.split("```").length % 2 === 0;
  return inCodeFence || earlier.includes("<think>") ? undefined : splitAt(text, 0, end, "</think>");
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function splitAt(text: string, start: number, end: number, close: string): InlineThinking {
  const answer = text.slice(end + close.length).trimStart();
  return {
    before: text.slice(0, start),
    thinking: text.slice(start, end),
    after: text.slice(end, text.length - answer.length),
    answer,
  };
}

/** Receives a reply's text as it streams in. */
export interface LiveText {
  write(delta: string): void;
  end(): void;
}

/** Passes streamed text to `onText`, without the thinking that it starts with. Each inner function is one state. */
export function withoutThinking(onText: (text: string) => void, { tags }: ThinkingStyle): LiveText {
  let held = "";
  let opening = "";
  let state = atStart;

  function atStart(delta: string): void {
    held += delta;
    // Trimmed piece by piece, since a model that is stuck may write nothing but white space.
    opening = (opening + delta).trimStart();

    const tag = tags.find(({ open }) => opening.startsWith(open));
    const mayBecomeTag = tags.some(({ open }) => open.startsWith(opening));
    if (!tag && mayBecomeTag) return;

    const rest = tag ? opening.slice(tag.open.length) : held;
    held = "";
    state = tag ? until(tag.close) : onText;
    state(rest);
  }

  function until(close: string): (delta: string) => void {
    let tail = "";
    return (delta) => {
      const text = tail + delta;
      const end = text.indexOf(close);
      // The tag may be split between two pieces.
      tail = text.slice(-close.length);
      if (end < 0) return;
      state = beforeAnswer;
      state(text.slice(end + close.length));
    };
  }

  function beforeAnswer(delta: string): void {
    const text = delta.trimStart();
    if (!text) return;
    state = onText;
    state(text);
  }

  return {
    write: (delta) => state(delta),
    end() {
      if (held) onText(held);
    },
  };
}
