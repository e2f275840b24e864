// Tags are scanned here because htmlparser2 installs five more packages, which would put @reins/host over its 30.
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";

/** Elements whose content is not prose. */
const skippedElements = new Set(["script", "style", "noscript", "template", "svg", "iframe"]);
/** Elements with an empty line before and after. */
const paragraphElements = new Set(
  "p h1 h2 h3 h4 h5 h6 title pre blockquote table ul ol dl hr section article".split(" "),
);
/** Elements that start a new line. */
const lineElements = new Set("br div li tr dt dd header footer nav main aside form figure details option".split(" "));

/** Each relative link repeats the page's address, so a page of them could grow a thousandfold. */
const maxLinkCharacters = 1_000_000;

interface Tag {
  name: string;
  closing: boolean;
  source: string;
}

/** The readable text of a page, with headings, list items and links marked as in Markdown. One pass, and no tree. */
export function htmlToText(html: string, base?: URL): string {
  const output: string[] = [];
  // Both are held back until there is text to follow them, so that empty elements leave nothing.
  let gap = "";
  let marker = "";
  let preformatted = false;
  let linkCharactersLeft = maxLinkCharacters;
  let link: { target: string; from: number } | undefined;

  /** Widens the gap before the next text: a space, then a line break, then an empty line. */
  function separate(by: string): void {
    if (by.length > gap.length || (by === "\n" && gap === " ")) gap = by;
  }

  function write(text: string): void {
    const words = preformatted ? text : text.replace(/\s+/g, " ");
    const content = preformatted ? words : words.trim();
    if (!preformatted && words.startsWith(" ")) separate(" ");
    if (content === "") return;
    const startsLink = link?.from === output.length;
    output.push(gap, marker, startsLink ? "[" : "", content);
    gap = !preformatted && words.endsWith(" ") ? " " : "";
    marker = "";
  }

  function separateAt({ name, closing }: Tag): void {
    const startsCell = (name === "td" || name === "th") && !closing;
    if (paragraphElements.has(name)) separate("\n\n");
    else if (lineElements.has(name)) separate("\n");
    else if (startsCell && !gap.includes("\n")) gap = " | ";
  }

  /** Any `a` tag ends the open link, since links do not nest. */
  function switchLink({ closing, source }: Tag): void {
    if (link && output.length > link.from) output.push(`](${link.target})`);
    const target = closing || linkCharactersLeft <= 0 ? undefined : linkTarget(source, base);
    linkCharactersLeft -= target?.length ?? 0;
    link = target ? { target, from: output.length } : undefined;
  }

  for (const token of scan(html)) {
    if (typeof token === "string") {
      write(decodeHTML(token));
      continue;
    }
    separateAt(token);
    const { name, closing } = token;
    if (name === "pre") preformatted = !closing;
    else if (name === "li") marker = closing ? "" : "- ";
    else if (/^h[1-6]$/.test(name)) marker = closing ? "" : `${"#".repeat(Number(name[1]))} `;
    else if (name === "a") switchLink(token);
  }
  return output.join("").trim();
}

/** Yields text and tags in order. A comment or a doctype is a tag with no name. */
function* scan(html: string): Generator<string | Tag> {
  const opening = /<(?:!--|[!?]|(\/?)([a-z][^\s/>]*))/gi;
  let position = 0;
  for (let found = opening.exec(html); found; found = opening.exec(html)) {
    yield html.slice(position, found.index);
    position = found[0] === "<!--" ? indexAfter(html, /-->/g, found.index + 2) : tagEnd(html, opening.lastIndex);
    const tag = { name: found[2]?.toLowerCase() ?? "", closing: !!found[1], source: html.slice(found.index, position) };
    if (skippedElements.has(tag.name) && !tag.closing && !tag.source.endsWith("/>")) {
      position = indexAfter(html, new RegExp(`</${tag.name}\\s*>`, "gi"), position);
    } else {
      yield tag;
    }
    opening.lastIndex = position;
  }
  yield html.slice(position);
}

/** A `>` within a quoted value does not end a tag. */
function tagEnd(html: string, from: number): number {
  const endOrQuote = />|=\s*(["'])/g;
  endOrQuote.lastIndex = from;
  for (let found = endOrQuote.exec(html); found; found = endOrQuote.exec(html)) {
    if (!found[1]) return endOrQuote.lastIndex;
    endOrQuote.lastIndex = html.indexOf(found[1], endOrQuote.lastIndex) + 1 || html.length;
  }
  return html.length;
}

function indexAfter(html: string, pattern: RegExp, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(html) ? pattern.lastIndex : html.length;
}

function linkTarget(tag: string, base: URL | undefined): string | undefined {
  const [, double, single, bare] = /\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/i.exec(tag) ?? [];
  const href = double ?? single ?? bare;
  if (!href || href.startsWith("#")) return undefined;
  const url = URL.parse(decodeHTMLAttribute(href), base?.href);
  return url?.protocol.startsWith("http") ? url.href : undefined;
}
