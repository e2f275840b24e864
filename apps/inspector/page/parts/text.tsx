import type { Json } from "@reins/core";
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { asText, count, escapeInvisible } from "../data/format.ts";

/** Every format but `prose` spells out invisible characters. Escape prose first if a decision rests on it. */
export type TextFormat = "prose" | "plain" | "code" | "diff" | "command";

const initialCharacterLimit = 3000;
const initialLineLimit = 30;
const maxHighlightedLength = 30_000;
/** A string, a comment, a number or a keyword, in JSON or JavaScript. */
const tokenPattern =
  /("(?:[^"\\\n]|\\.)*"?:?|'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\.)*`?|\/\/.*|\b(?:\d[\d.]*|const|let|await|async|return|if|else|for|of|while|try|catch|throw|new|function|true|false|null)\b)/;

function classOfToken(text: string): string {
  if (text.startsWith("//")) return "comment";
  if (/^["'`]/.test(text)) return text.endsWith('":') ? "key" : "string";
  return /^\d/.test(text) ? "number" : "keyword";
}

function classOfLine(line: string, index: number): string {
  if (line.startsWith("@@") || (index < 2 && /^(---|\+\+\+) /.test(line))) return "line hunk";
  if (line.startsWith("+")) return "line added";
  if (line.startsWith("-")) return "line removed";
  return "line";
}

function highlight(text: string, format: TextFormat): ComponentChildren {
  if (text.length > maxHighlightedLength) return text;
  if (format === "diff") {
    const lines = text.replace(/\n$/, "").split("\n");
    return lines.map((line, at) => <span key={at} class={classOfLine(line, at)}>{`${line}\n`}</span>);
  }
  if (format !== "code") return text;
  return text.split(tokenPattern).map((piece, index) => {
    // `split` puts what the pattern captured at the odd places.
    const isToken = index % 2 === 1;
    if (!isToken) return piece;
    return (
      <span key={index} class={classOfToken(piece)}>
        {piece}
      </span>
    );
  });
}

/** The start of a long text. `scale` grows each time that the user asks for more. */
function headOf(text: string, scale: number): string {
  const lines = text.slice(0, initialCharacterLimit * scale).split("\n", initialLineLimit * scale);
  return lines.join("\n");
}

interface TextProps {
  text: string;
  format: TextFormat;
  /** Shows all of it at once, however long. */
  whole?: boolean;
}

/** Text from a model, a tool or a file. It only ever becomes text nodes, and a long one is shown a part at a time. */
export function Text({ text, format, whole }: TextProps): JSX.Element {
  const [scale, setScale] = useState(1);
  const head = whole ? text : headOf(text, scale);
  const rest = text.trimEnd().length - head.length;
  const content = useMemo(() => (format === "prose" ? head : highlight(escapeInvisible(head), format)), [head, format]);
  return (
    <div class={`text ${format}`}>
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
  const stringFormat = prose ? "prose" : "plain";
  const format = typeof value === "string" ? stringFormat : "code";
  return <Text text={asText(value)} format={format} whole={whole} />;
}

/** A section that the user can expand. Its content is rendered only while it is open. */
export function Collapsible(props: { title: string; open?: boolean; children: ComponentChildren }): JSX.Element {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      {open && props.children}
    </details>
  );
}
