// Parses Markdown into a tree of a few known elements. No HTML is made, so none can get into the page.
import MarkdownIt, { type Token } from "markdown-it";

export type MarkdownNode =
  | string
  | { tag: "code-block"; text: string; language: string }
  | { tag: string; children: MarkdownNode[]; href?: string; start?: number; align?: string };

/** Longer text, or text that would make more elements, is shown as it was written. */
const maxLength = 50_000;
const maxTokens = 12_000;
const maxDepth = 20;
const tags = new Set("p h1 h2 h3 h4 h5 h6 ul ol li blockquote table thead tbody tr th td em strong s a".split(" "));

const parser = new MarkdownIt({ html: false, maxNesting: maxDepth + 2 });
// A link that fails this stays the text that it was.
parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

/** Returns nothing if the text is too large or too deep to draw. */
export function parseMarkdown(text: string): MarkdownNode[] | undefined {
  if (text.length > maxLength) return undefined;
  const tokens = parser.parse(text, {}).flatMap((token) => (token.type === "inline" ? (token.children ?? []) : token));
  if (tokens.length > maxTokens) return undefined;

  const root: MarkdownNode[] = [];
  const open = [root];
  for (const token of tokens) {
    const siblings = open.at(-1) ?? root;
    if (token.nesting === -1) {
      open.pop();
    } else if (token.nesting === 0) {
      siblings.push(leafOf(token));
    } else if (token.hidden || !tags.has(token.tag)) {
      open.push(siblings);
    } else {
      const children: MarkdownNode[] = [];
      siblings.push({ tag: token.tag, children, ...attributesOf(token) });
      open.push(children);
    }
    // The parser drops what lies deeper than its own limit.
    if (open.length > maxDepth) return undefined;
  }
  return root;
}

function attributesOf(token: Token): { href?: string; start?: number; align?: string } {
  if (token.tag === "a") return { href: String(token.attrGet("href")) || undefined };
  if (token.tag === "ol") return { start: Number(token.attrGet("start") ?? 1) };
  const [align] = /center|right/.exec(String(token.attrGet("style"))) ?? [];
  return align ? { align } : {};
}

function leafOf(token: Token): MarkdownNode {
  switch (token.type) {
    case "fence":
    case "code_block":
      return { tag: "code-block", text: token.content, language: token.info.trim().split(/\s/, 1).join("") };
    case "code_inline":
      return { tag: "code", children: [token.content] };
    case "softbreak":
    case "hardbreak":
      return { tag: "br", children: [] };
    case "hr":
      return { tag: "hr", children: [] };
    case "image":
      // Loading it would tell its server that it was read, along with whatever the model put in the address.
      return `[image: ${[token.content, token.attrGet("src")].filter(Boolean).join(", ")}]`;
    default:
      return token.content;
  }
}
