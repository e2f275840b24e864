import { extname } from "node:path";
import { messageOf, type Problem, ReinsError } from "@reins/core";
import type { ZodType } from "zod";
import { limits } from "./limits.ts";
import { measure, type Size } from "./measure.ts";
import { isModule, loadModule } from "./module.ts";
import { withJsonSchemas } from "./output-schemas.ts";
import { error, hasErrors } from "./problems.ts";
import { type Checked, check } from "./schema.ts";
import { parseJson } from "./syntax/json.ts";
import { parseMarkdown } from "./syntax/markdown.ts";
import { numberWarnings } from "./syntax/numbers.ts";
import { offsetOf, type Parsed } from "./syntax/parsed.ts";
import { parseToml } from "./syntax/toml.ts";
import { parseYaml } from "./syntax/yaml.ts";
import { positionsIn, readText, unreadable } from "./text.ts";

export interface Loaded<T> {
  file?: string;
  /** Absent if any problem is an error. */
  value?: T;
  problems: Problem[];
  /** Adds the file, line and column of a problem's path, or of its nearest ancestor that is in the file. */
  locate(problem: Problem): Problem;
}

/** Data as it was written, within the limits but not yet checked against any schema. */
export interface Source extends Pick<Loaded<unknown>, "file" | "problems" | "locate"> {
  /** Absent if nothing could be read. */
  content?: {
    data: unknown;
    size: Size;
    /** Whether its JSON text says all that there is to it. */
    isJson: boolean;
    body?: string;
  };
}

export function isMarkdown(file: string): boolean {
  return /\.(md|markdown)$/i.test(file);
}

export function sourceOf(data: unknown, file?: string): Source {
  const { problem, isJson, ...size } = measure(data);
  const locate = (found: Problem): Problem => (file === undefined ? found : { file, ...found });
  if (problem) return { file, locate, problems: [problem] };
  return { file, locate, problems: [], content: { data, size, isJson } };
}

interface ReadOptions {
  /** Stands in for an empty file, which is otherwise an error. */
  whenEmpty?: object;
  /** The file holds a user's values, and no settings. */
  isAllData?: boolean;
}

export async function readSource(file: string, { whenEmpty, isAllData = false }: ReadOptions = {}): Promise<Source> {
  try {
    if (isModule(file)) return sourceOf(withJsonSchemas(await loadModule(file)), file);
    const text = await readText(file);
    const parsed = await parseText(file, text).catch((cause) => {
      throw pastingMistake(cause, text) ?? cause;
    });
    const { value = whenEmpty, offsets, problems, numbers = [], body } = parsed;
    if (value === undefined) throw unreadable("The file is empty.", "Write a definition in it.");

    const source = sourceOf(value, file);
    const positionOf = positionsIn(text);
    return {
      file,
      content: source.content && { ...source.content, body },
      problems: [...problems, ...source.problems, ...numberWarnings(numbers, value, isAllData)],
      locate(problem) {
        if (problem.file !== undefined) return problem;
        return { file, ...positionOf(offsetOf(offsets, problem.path ?? [])), ...problem };
      },
    };
  } catch (cause) {
    return failedSource(file, cause);
  }
}

export function failedSource(file: string, cause: unknown): Source {
  const problems = ReinsError.is(cause) ? cause.problems : [];
  if (problems.length === 0) problems.push(error([], `The file cannot be read: ${messageOf(cause)}.`));
  return { file, problems, locate: (problem) => ({ file, ...problem }) };
}

async function parseText(file: string, text: string): Promise<Parsed & { body?: string }> {
  const extension = extname(file).toLowerCase();
  if (extension === ".json" || extension === ".jsonc") return parseJson(text);
  if (extension === ".toml") return parseToml(text);
  return isMarkdown(file) ? parseMarkdown(text) : parseYaml(text);
}

/** Text pasted from a page or a chat breaks in ways that a parser's own message does not reveal. */
function pastingMistake(cause: unknown, text: string): ReinsError | undefined {
  const line = ReinsError.is(cause) ? cause.problems[0]?.line : undefined;
  if (line === undefined) return undefined;
  if (text.trimStart().startsWith("```")) {
    return unreadable("The file starts with a Markdown code fence.", "Remove the ``` lines.", { line: 1, column: 1 });
  }
  // A no-break space in the indentation, or after a key.
  const column = (text.split("\n", line).at(-1) ?? "").search(/\u00a0(?<=(?:^ *|[:=] ?).)/) + 1;
  if (column === 0) return undefined;
  return unreadable("There is a no-break space here.", "Type an ordinary space instead.", { line, column });
}

/** Joins the problems from parsing to those from the schema, locates them, and sorts them by line. */
export function toLoaded<T>({ file, locate, ...source }: Source, checked: Checked<T> | undefined): Loaded<T> {
  const all = [...source.problems, ...(checked?.problems ?? [])];
  const failed = hasErrors(all);
  // Errors come first, so that many warnings cannot hide the one reason why the file is refused.
  const errorsFirst = all.toSorted((a, b) => Number(b.severity === "error") - Number(a.severity === "error"));
  const problems = (all.length > limits.problems ? errorsFirst.slice(0, limits.problems) : all).map(locate);

  // Problems in other files come last.
  const rank = (problem: Problem): number => (problem.file === file ? (problem.line ?? 0) : Number.MAX_SAFE_INTEGER);
  problems.sort((a, b) => rank(a) - rank(b));
  if (all.length > problems.length) {
    const message = `${all.length - problems.length} more problems are not shown.`;
    problems.push({ severity: failed ? "error" : "warning", message, ...(file && { file }) });
  }
  return { ...(file && { file }), ...(!failed && checked && { value: checked.value }), problems, locate };
}

export async function loadWith<T>(
  file: string,
  interpret: (data: unknown, problemsInText: Problem[]) => Checked<T>,
  options?: ReadOptions,
): Promise<Loaded<T>> {
  const source = await readSource(file, options);
  return toLoaded(source, source.content && interpret(source.content.data, source.problems));
}

/** Checks a value that was given in code, with the same limits and messages as a file. */
export function parseValue<T>(schema: ZodType<T>, value: unknown): Loaded<T> {
  const source = sourceOf(value);
  return toLoaded(source, source.content && check(schema, value));
}
