import { isJsonObject, type JsonObject, type Problem } from "@reins/core";
import { error, hasErrors } from "../problems.ts";
import { failedSource } from "../source.ts";
import { hasFrontMatter, parseMarkdown } from "../syntax/markdown.ts";
import { offsetOf } from "../syntax/parsed.ts";
import { positionsIn } from "../text.ts";

export interface Document {
  fields: JsonObject;
  body: string;
  /** The line of the file on which the body starts. */
  bodyLine: number;
  /** Adds the file, and the line of the field that the problem's path names. */
  locate(problem: Problem): Problem;
}

/** These are usually written unquoted, as in `argument-hint: [file] [line]`, which is not valid YAML. */
const looseField = /^((?:argument-hint|allowed-tools):[ \t]+)([^\s|>].*)(?=\n(?![ \t]))/gm;

/** A skill's or a command's file, whose front matter is optional. There is no document if a problem is an error. */
export async function parseDocument(text: string, file: string): Promise<{ document?: Document; problems: Problem[] }> {
  const positionOf = positionsIn(text);
  const lineOf = (body: string): number => positionOf(text.trimEnd().length - body.length).line;
  if (!hasFrontMatter(text)) {
    const body = text.trim();
    const locate = (problem: Problem): Problem => ({ file, line: 1, ...problem });
    return { document: { fields: {}, body, bodyLine: lineOf(body), locate }, problems: [] };
  }

  const headEnd = text.indexOf("\n---", text.indexOf("---")) + 1;
  const head = text.slice(0, headEnd).replace(looseField, (_, key, value) => key + "x".repeat(value.length));
  try {
    const { value, body, offsets, problems } = await parseMarkdown(head + text.slice(headEnd));
    const locate = ({ path = [], ...problem }: Problem): Problem => {
      return { file, ...positionOf(offsetOf(offsets, path)), ...problem };
    };
    if (!isJsonObject(value)) problems.push(error([], "The front matter is not a map.", "Write `key: value` lines."));
    const located = problems.map(locate);
    if (!isJsonObject(value) || hasErrors(located)) return { problems: located };
    return { document: { fields: value, body, bodyLine: lineOf(body), locate }, problems: located };
  } catch (cause) {
    const { problems, locate } = failedSource(file, cause);
    return { problems: problems.map(locate) };
  }
}

/** A field that is true or false, in any of the spellings that Claude Code takes. */
export function flagOf({ fields }: Document, key: string): boolean | undefined {
  const written = String(fields[key]);
  if (/^(true|yes|on|1)$/i.test(written)) return true;
  return /^(false|no|off|0)$/i.test(written) ? false : undefined;
}

const reasons: Record<string, string> = {
  "allowed-tools": "allowed-tools grants nothing: the policy decides each call.",
  "disallowed-tools": "disallowed-tools holds only when this file is run as a command.",
  hooks: "No hook runs.",
  model: "model is not used: choose one with --model.",
  effort: "effort is not used: the policy sets it.",
  context: "context is not used: the coder does the work itself.",
  agent: "agent is not used: the coder does the work itself.",
  paths: "paths is not used: the coder is always told of this file.",
};

/** A warning for each field that does something in Claude Code and nothing here, apart from those in `honoured`. */
export function unhonouredFields({ fields, locate }: Document, honoured: string[] = []): Problem[] {
  return Object.entries(reasons)
    .filter(([key]) => fields[key] != null && fields[key] !== "inherit" && !honoured.includes(key))
    .map(([key, message]) => locate({ severity: "warning", message, path: [key] }));
}
