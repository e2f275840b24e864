import type { Json } from "@reins/core";
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { asText, count, revealed } from "../data/format.ts";

type Look = "prose" | "plain" | "code" | "diff" | "command";

const firstCharacters = 3000;
const firstLines = 30;
const longestColoured = 30_000;
const token =
  /("(?:[^"\\\n]|\\.)*"?:?|'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\.)*`?|\/\/.*|\b(?:\d[\d.]*|const|let|await|async|return|if|else|for|of|while|try|catch|throw|new|function|true|false|null)\b)/;

function classOfToken(text: string): string {
  if (text.startsWith("//")) return "comment";
  if (/^["'`]/.test(text)) return text.endsWith('":') ? "key" : "string";
  return /^\d/.test(text) ? "number" : "keyword";
}

function classOfLine(line: string, index: number): string {
  if (line.startsWith("@@") || (index < 2 && /^(---|\+\+\+) /.test(line))) return "line hunk";
  return line.startsWith("+") ? "line added" : line.startsWith("-") ? "line removed" : "line";
}

function coloured(text: string, look: Look): ComponentChildren {
  if (text.length > longestColoured) return text;
  if (look === "diff") {
    const lines = text.replace(/\n$/, "").split("\n");
    return lines.map((line, at) => <span key={at} class={classOfLine(line, at)}>{`${line}\n`}</span>);
  }
  if (look !== "code") return text;
  return text.split(token).map((piece, at) =>
    at % 2 === 0 ? (
      piece
    ) : (
      <span key={at} class={classOfToken(piece)}>
        {piece}
      </span>
    ),
  );
}

interface TextProps {
  text: string;
  look: Look;
  /** Shows all of it at once, however long. */
  whole?: boolean;
}

/** Text from a model, a tool or a file. It only ever becomes text nodes, and a long one is shown a part at a time. */
export function Text({ text, look, whole }: TextProps): JSX.Element {
  const [scale, setScale] = useState(1);
  const head = whole
    ? text
    : text
        .slice(0, firstCharacters * scale)
        .split("\n", firstLines * scale)
        .join("\n");
  const rest = text.trimEnd().length - head.length;
  const content = useMemo(() => (look === "prose" ? head : coloured(revealed(head), look)), [head, look]);
  return (
    <div class={`text ${look}`}>
      <pre>{content}</pre>
      {rest > 0 && (
        <button type="button" class="more" onClick={() => setScale(scale * 8)}>
          Show more ({count(rest)} characters hidden)
        </button>
      )}
    </div>
  );
}

export function Value(props: { value: Json | undefined; prose?: boolean; whole?: boolean }): JSX.Element {
  const { value, prose, whole } = props;
  const look = typeof value !== "string" ? "code" : prose ? "prose" : "plain";
  return <Text text={asText(value)} look={look} whole={whole} />;
}

/** Its content is built only while it is open. */
export function Fold(props: { title: string; open?: boolean; children: ComponentChildren }): JSX.Element {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      {open && props.children}
    </details>
  );
}
