import { knownContextWindow } from "./catalog.ts";
import type { Target } from "./target.ts";

interface Tag {
  open: string;
  close: string;
}

/** How a model may write its thinking at the start of its text, where a server with no reasoning parser leaves it. */
export interface ThinkingStyle {
  tags: Tag[];
  /** Some chat templates write `<think>` themselves, so that the reply has only the closing tag. Where that counts. */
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
  // At its vendor a model has a field for its thinking, so a tag in its text is one that it was asked for.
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

/** A reply's text, piece by piece. */
export interface LiveText {
  write(delta: string): void;
  end(): void;
}

/** Passes a text on as it arrives, less the thinking that it opens with. */
export function withoutThinking(onText: (text: string) => void, { tags }: ThinkingStyle): LiveText {
  let held = "";
  let opening = "";
  let state = atStart;

  function atStart(delta: string): void {
    held += delta;
    // Trimmed piece by piece, since a model that is stuck may write nothing but white space.
    opening = (opening + delta).trimStart();
    const tag = tags.find(({ open }) => opening.startsWith(open));
    if (!tag && tags.some(({ open }) => open.startsWith(opening))) return;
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
