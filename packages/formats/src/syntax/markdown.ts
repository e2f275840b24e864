import { isJsonObject } from "@reins/core";
import { unreadable } from "../text.ts";
import type { Parsed } from "./parsed.ts";
import { parseYaml } from "./yaml.ts";

const opening = /^\s*---[ \t]*\n/;
/** A restriction indented by mistake is not taken for more of the description. */
const plainDescription = /^(description:[ \t]+)([^\s"'|>].*(?:\n[ \t]+(?![\w-]*(?:[tT]ools|Mode|Turns):)\S.*)*)/m;

export function hasFrontMatter(text: string): boolean {
  return opening.test(text);
}

/** The front matter's fields, with the text after it as `body`. */
export async function parseMarkdown(text: string): Promise<Parsed & { body: string }> {
  const start = opening.exec(text)?.[0].length;
  if (start === undefined) {
    throw unreadable("The file has no front matter.", "Start it with a name and a description between --- lines.");
  }
  const closing = /^---[ \t]*$/m.exec(text.slice(start));
  if (!closing) throw unreadable("The front matter never ends.", "Close it with a --- line.", { line: 1, column: 1 });
  const head = text.slice(0, start + closing.index);
  // Descriptions are written as prose, whose ": " and " #" YAML would misread. Masking keeps every offset.
  const description = plainDescription.exec(head)?.[2];
  const masked = head.replace(plainDescription, (_, key: string, prose: string) => key + prose.replace(/\S/g, "x"));
  const parsed = await parseYaml(masked);
  if (description !== undefined && isJsonObject(parsed.value)) {
    parsed.value.description = description.replace(/\s+/g, " ").trim();
  }
  return { ...parsed, value: parsed.value ?? {}, body: text.slice(head.length + closing[0].length).trim() };
}
