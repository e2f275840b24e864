/** What open models put around their thinking. A server with no reasoning parser leaves it at the start of the text. */
const tags = [
  { open: "<think>", close: "</think>" },
  { open: "<thought>", close: "</thought>" },
  { open: "<seed:think>", close: "</seed:think>" },
  { open: "[THINK]", close: "[/THINK]" },
  { open: "◁think▷", close: "◁/think▷" },
];

export interface InlineThinking {
  /** `before + thinking + after + answer` is the whole text. */
  before: string;
  thinking: string;
  after: string;
  answer: string;
}

export function splitThinking(text: string): InlineThinking | undefined {
  const trimmed = text.trimStart();
  const tag = tags.find(({ open }) => trimmed.startsWith(open));
  if (!tag) return splitUnopened(text);
  const start = text.length - trimmed.length + tag.open.length;
  const end = text.indexOf(tag.close, start);
  return end < 0 ? splitAt(text, start, text.length, "") : splitAt(text, start, end, tag.close);
}

/** Some chat templates write `<think>` themselves, so the reply has only the closing tag, on a line of its own. */
function splitUnopened(text: string): InlineThinking | undefined {
  const end = text.search(/^<\/think>$/m);
  if (end < 0) return undefined;
  const earlier = text.slice(0, end);
  const inCodeFence = earlier.split("```").length % 2 === 0;
  return inCodeFence || earlier.includes("<think>") ? undefined : splitAt(text, 0, end, "</think>");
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
export function withoutThinking(onText: (text: string) => void): LiveText {
  let held = "";
  let state = atStart;

  function atStart(delta: string): void {
    held += delta;
    const text = held.trimStart();
    const tag = tags.find(({ open }) => text.startsWith(open));
    if (!tag && tags.some(({ open }) => open.startsWith(text))) return;
    const rest = tag ? text.slice(tag.open.length) : held;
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
