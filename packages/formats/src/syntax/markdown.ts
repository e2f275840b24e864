import { isJsonObject, type ReinsError } from "@reins/core";
import { warning } from "../problems.ts";
import { positionsIn, unreadable } from "../text.ts";
import type { Parsed } from "./parsed.ts";
import { parseYaml } from "./yaml.ts";

const opening = /^\s*---[ \t]*\n/;
/** Prose may open with a quotation, if more text follows it on the line. */
const proseStart = /[^\s"'|>]|"[^"\\\n]*"[ \t]*[^\s#]|'[^'\n]*'[ \t]*[^\s#']/;
/** A further line of the description, unless it is a restriction such as `tools:` that was indented by mistake. */
const indentedLine = /\n[ \t]+(?![\w-]*(?:[tT]ools|Mode|Turns):)\S.*/;
/** A line of an example conversation that has lost its indentation. */
const exampleLine = /\n+(?:[uU]ser|[aA]ssistant|Context):[ \t].*/;
/** An unquoted description. The groups are the key, the text, and any example lines after it. */
const plainDescription = new RegExp(
  `^(description:[ \\t]+)((?:${proseStart.source}).*(?:${indentedLine.source})*)((?:${exampleLine.source})*)`,
  "m",
);
/** YAML would take the star for an alias. */
const allTools = /^(tools:[ \t]+)\*(?=[ \t]*$)/m;
const indentHint = 'Write "description: |", and indent every line of the text below it.';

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
  if (!closing) {
    const hint = "Close it with a --- line that is not indented.";
    throw unreadable("The front matter never ends.", hint, { line: 1, column: 1 });
  }
  const head = text.slice(0, start + closing.index);
  const parsed = await parseFrontMatter(head);
  return { ...parsed, value: parsed.value ?? {}, body: text.slice(head.length + closing[0].length).trim() };
}

/** Claude Code accepts a few things that are not valid YAML. They are masked with text of the same length, which keeps offsets. */
async function parseFrontMatter(head: string): Promise<Parsed> {
  const found = plainDescription.exec(head);
  const [whole = "", key = "", prose = "", examples = ""] = found ?? [];
  // Descriptions are written as prose, whose ": " and " #" YAML would misread.
  const masked = head
    .replace(plainDescription, key + prose.replace(/\S/g, "x") + examples.replace(/[^\n]/g, " "))
    .replace(allTools, "$1x");
  const parsed = await parseYaml(masked).catch((error) => {
    if (!found) throw error;
    throw unindentedProse(head, found.index + whole.length) ?? error;
  });
  if (!isJsonObject(parsed.value)) return parsed;

  if (found) parsed.value.description = prose.replace(/\s+/g, " ").trim();
  if (allTools.test(head)) parsed.value.tools = "*";
  if (examples !== "") {
    const message = "The description ends before its lines that are not indented, as it does in Claude Code.";
    parsed.problems.push(warning(["description"], message, indentHint));
  }
  return parsed;
}

/** The error for a description that goes on unindented. A wrong guess at where it ends could swallow `tools`. */
function unindentedProse(head: string, descriptionEnd: number): ReinsError | undefined {
  const rest = head.slice(descriptionEnd);
  const next = rest.search(/\S/);
  const isKeyOrComment = /^(#|[\w-]+:)/.test(rest.slice(next));
  if (next === -1 || rest[next - 1] !== "\n" || isKeyOrComment) return undefined;
  const message =
    "The description goes on in a line that is not indented. Claude Code does not load such a file either.";
  return unreadable(message, indentHint, positionsIn(head)(descriptionEnd + next));
}
