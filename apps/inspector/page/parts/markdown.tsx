import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { escapeInvisible } from "../data/format.ts";
import { type MarkdownNode, parseMarkdown } from "../data/markdown.ts";
import { Text, type TextFormat } from "./text.tsx";

function formatOf(language: string): TextFormat {
  if (/^(diff|patch)$/i.test(language)) return "diff";
  return /^(jsx?|tsx?|json|javascript|typescript)$/i.test(language) ? "code" : "plain";
}

function draw(node: MarkdownNode): ComponentChildren {
  if (typeof node === "string") return node;
  if ("text" in node) return <Text text={node.text.replace(/\n$/, "")} format={formatOf(node.language)} />;

  const { tag, href, start, align } = node;
  const children = node.children.map(draw);
  if (tag === "code") return <code>{escapeInvisible(node.children.join(""))}</code>;
  if (tag === "a") {
    return (
      <a class="link" href={href} title={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    );
  }
  // A reply's headings rank below the page's own.
  if (/^h\d$/.test(tag)) return h(tag === "h1" || tag === "h2" ? "h4" : "h5", null, children);
  return h(tag, { start, class: align }, children);
}

export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => {
    const nodes = parseMarkdown(text);
    return nodes ? <div class="markdown">{nodes.map(draw)}</div> : <Text text={text} format="prose" />;
  }, [text]);
}
