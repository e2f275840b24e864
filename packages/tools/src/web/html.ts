import { decodeHTML, decodeHTMLAttribute } from "entities/decode";

/** Elements whose content is not prose. */
const skipped = new Set(["script", "style", "noscript", "template", "svg", "iframe"]);
const paragraphs = new Set("p h1 h2 h3 h4 h5 h6 title pre blockquote table ul ol dl hr section article".split(" "));
const lines = new Set("br div li tr dt dd header footer nav main aside form figure details option".split(" "));

/** Each relative link repeats the page's address, so a page of them could grow a thousandfold. */
const linkCharacters = 1_000_000;

interface Tag {
  name: string;
  closing: boolean;
  source: string;
}

/** The readable text of a page, with headings, list items and links marked as in Markdown. One pass, and no tree. */
export function htmlToText(html: string, base?: URL): string {
  const output: string[] = [];
  let gap = "";
  let marker = "";
  let preformatted = false;
  let linkRoom = linkCharacters;
  let link: { target: string; from: number } | undefined;

  function separate(by: string): void {
    if (by.length > gap.length || (by === "\n" && gap === " ")) gap = by;
  }

  function write(text: string): void {
    const words = preformatted ? text : text.replace(/\s+/g, " ");
    const content = preformatted ? words : words.trim();
    if (!preformatted && words.startsWith(" ")) separate(" ");
    if (content === "") return;
    output.push(gap, marker, link?.from === output.length ? "[" : "", content);
    gap = !preformatted && words.endsWith(" ") ? " " : "";
    marker = "";
  }

  for (const piece of scan(html)) {
    if (typeof piece === "string") {
      write(decodeHTML(piece));
      continue;
    }
    const { name, closing, source } = piece;
    if (paragraphs.has(name)) separate("\n\n");
    else if (lines.has(name)) separate("\n");
    else if ((name === "td" || name === "th") && !closing && !gap.includes("\n")) gap = " | ";
    if (name === "pre") preformatted = !closing;
    else if (name === "li") marker = closing ? "" : "- ";
    else if (/^h[1-6]$/.test(name)) marker = closing ? "" : `${"#".repeat(Number(name[1]))} `;
    else if (name === "a") {
      if (link && output.length > link.from) output.push(`](${link.target})`);
      const target = closing || linkRoom <= 0 ? undefined : linkTarget(source, base);
      linkRoom -= target?.length ?? 0;
      link = target ? { target, from: output.length } : undefined;
    }
  }
  return output.join("").trim();
}

function* scan(html: string): Generator<string | Tag> {
  const opening = /<(?:!--|[!?]|(\/?)([a-z][^\s/>]*))/gi;
  let position = 0;
  for (let found = opening.exec(html); found; found = opening.exec(html)) {
    yield html.slice(position, found.index);
    position = found[0] === "<!--" ? after(html, /-->/g, found.index + 2) : tagEnd(html, opening.lastIndex);
    const tag = { name: found[2]?.toLowerCase() ?? "", closing: !!found[1], source: html.slice(found.index, position) };
    if (skipped.has(tag.name) && !tag.closing && !tag.source.endsWith("/>")) {
      position = after(html, new RegExp(`</${tag.name}\\s*>`, "gi"), position);
    } else yield tag;
    opening.lastIndex = position;
  }
  yield html.slice(position);
}

/** A `>` within a quoted value does not end a tag. */
function tagEnd(html: string, from: number): number {
  const landmark = />|=\s*(["'])/g;
  landmark.lastIndex = from;
  for (let found = landmark.exec(html); found; found = landmark.exec(html)) {
    if (!found[1]) return landmark.lastIndex;
    landmark.lastIndex = html.indexOf(found[1], landmark.lastIndex) + 1 || html.length;
  }
  return html.length;
}

function after(html: string, pattern: RegExp, from: number): number {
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
