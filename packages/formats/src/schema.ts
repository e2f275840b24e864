import { didYouMean, nearestName, type Problem } from "@reins/core";
import type { core, ZodType } from "zod";
import { declarationKeys } from "./declarations.ts";
import { error, type Path, quote, valueAt } from "./problems.ts";

type Issue = core.$ZodIssue;

export interface Checked<T> {
  value?: T;
  problems: Problem[];
}

const knownKeysPrefix = "Known keys: ";
/** How zod's own messages start. Any other message is a custom one from a schema, and is shown as it is. */
const defaultMessage = /^(Invalid|Too (small|big)|Unrecognized)/;
/** What other tools call the same thing. */
const synonyms = new Map([
  ["default", "value"],
  ["required", "requiresOverride"],
  ["if", "when"],
  ["condition", "when"],
  ["output", "outputVariable"],
  ["system", "systemPrompt"],
  ["dependsOn", "after"],
  ["needs", "after"],
  ["timeout", "timeoutMs"],
  ["retries", "retry"],
  ["version", "schemaVersion"],
  ["apiKey", "apiKeyEnv"],
]);
const typeNames: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map",
  record: "a map",
};

/** Runs a schema, and puts its issues into plain words. The value must have passed `measure`. */
export function check<T>(schema: ZodType<T>, input: unknown, { stopAtFirstError = false } = {}): Checked<T> {
  // Most schemas are run once in a process, and below about 1,000 steps compiling one costs more than it saves.
  const jitless = true;
  // zod offers `abortEarly` publicly only through `validate`, which does not say what is wrong.
  const context: core.ParseContextInternal<Issue> = { error: listKnownKeys, jitless, abortEarly: stopAtFirstError };
  try {
    const result = schema.safeParse(input, context);
    if (result.success) return { value: result.data, problems: [] };
    return { problems: explain(result.error.issues, [], input) };
  } catch (cause) {
    // zod passes a list's issues as the arguments of one call, and over 100,000 of them overflow the stack.
    if (!(cause instanceof RangeError && cause.message.includes("call stack"))) throw cause;
    return { problems: [error([], "There are too many errors to list.", "Shorten the longest list, and try again.")] };
  }
}

export function nearestKey(key: string, known: string[]): string | undefined {
  return known.find((name) => name === synonyms.get(key)) ?? nearestName(key, known);
}

/** A finished issue has lost its schema, so the known keys are carried in its message, for `knownKeys` to read. */
function listKnownKeys(issue: core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys") return undefined;
  const shape = (issue.inst as core.$ZodObject | undefined)?._zod.def.shape;
  return shape && knownKeysPrefix + Object.keys(shape).join(", ");
}

function knownKeys(issue: Issue, path: Path): string[] {
  if (issue.message.startsWith(knownKeysPrefix)) {
    const list = issue.message.slice(knownKeysPrefix.length);
    return list === "" ? [] : list.split(", ");
  }
  // A `variables` map is checked by a parse of its own, whose issues arrive without their known keys.
  return path.at(-2) === "variables" ? declarationKeys : [];
}

function explain(issues: Issue[], base: Path, root: unknown): Problem[] {
  // A misspelt key is one mistake, not an unknown key and a missing one.
  const intendedPaths = new Set<string>();
  const problems = issues.flatMap((issue): Problem[] => {
    const path = [...base, ...(issue.path as Path)];
    if (issue.code !== "unrecognized_keys") return explainValue(issue, path, root);
    const known = knownKeys(issue, path);
    return issue.keys.map((key) => {
      const nearest = nearestKey(key, known);
      if (nearest && valueAt(root, [...path, nearest]) === undefined)
        intendedPaths.add(JSON.stringify([...path, nearest]));
      const choices = known.length > 0 ? `Remove it, or use one of: ${known.join(", ")}.` : "Remove it.";
      return error([...path, key], `Unknown key ${quote(key)}.`, nearest ? `Did you mean "${nearest}"?` : choices);
    });
  });
  return problems.filter((problem) => !intendedPaths.has(JSON.stringify(problem.path)));
}

function explainValue(issue: Issue, path: Path, root: unknown): Problem[] {
  const value = valueAt(root, path);
  const isDefault = defaultMessage.test(issue.message);
  if (issue.code === "invalid_key") {
    return issue.issues.map((inner) =>
      error(path, defaultMessage.test(inner.message) ? describeConstraint(inner) : inner.message),
    );
  }
  if (value === undefined && typeof path.at(-1) === "string" && issue.code !== "custom") {
    const choices = choicesOf(issue);
    const suggested = isDefault ? choices : choices.slice(0, 1);
    const example = suggested.length > 0 ? `Add it: ${joinWithOr(suggested)}.` : "Add it.";
    return [error(path, `The required key "${path.at(-1)}" is missing.`, example)];
  }
  if (!isDefault) return [error(path, issue.message)];
  if (issue.code === "invalid_union") {
    const [closest] = issue.errors
      .filter((branch) => !rejectsOutright(branch))
      .sort((a, b) => mistakeCount(a) - mistakeCount(b));
    if (closest) return explain(closest, path, root);
  }

  const choices = choicesOf(issue);
  const types = typesOf(issue);
  if (typeof value === "string" && choices.includes(value)) {
    return [error(path, `${quote(value)} is text here, and must not be.`, "Remove the quotes.")];
  }
  if (choices.length > 0) {
    const message = `${typeof value === "string" ? quote(value) : "This value"} is not allowed here.`;
    const suggestion = typeof value === "string" ? didYouMean(value, choices) : undefined;
    return [error(path, message, suggestion ?? `Use ${joinWithOr([...choices, ...types])}.`)];
  }
  if (types.length === 0) return [error(path, describeConstraint(issue))];
  return [error(path, `Expected ${joinWithOr(types)}, but found ${describe(value)}.`, typeHint(types, value))];
}

/** Whether a branch of a union refused the value as a whole, so that it is not the branch that the author meant. */
function rejectsOutright(branch: Issue[]): boolean {
  return branch.every((issue) => {
    if (issue.path.length > 0) return false;
    if (issue.code === "invalid_union") return issue.errors.every(rejectsOutright);
    return issue.code === "invalid_type" || issue.code === "invalid_value";
  });
}

function mistakeCount(branch: Issue[]): number {
  return branch.reduce((sum, issue) => sum + (issue.code === "unrecognized_keys" ? issue.keys.length : 1), 0);
}

function choicesOf(issue: Issue): string[] {
  if (issue.code === "invalid_value") return issue.values.map(String);
  if (issue.code !== "invalid_union") return [];
  if ("options" in issue && Array.isArray(issue.options)) return issue.options.map(String);
  return issue.errors.flat().flatMap((inner) => (inner.path.length === 0 ? choicesOf(inner) : []));
}

function typesOf(issue: Issue): string[] {
  if (issue.code === "invalid_type") return [typeNames[issue.expected] ?? issue.expected];
  return issue.code === "invalid_union" ? [...new Set(issue.errors.flat().flatMap(typesOf))] : [];
}

function describeConstraint(issue: Issue): string {
  if (issue.code === "invalid_format") return `This is not a valid ${issue.format === "url" ? "URL" : "value"}.`;
  if (issue.code !== "too_small" && issue.code !== "too_big") return "This value is not allowed here.";
  const limit = issue.code === "too_small" ? issue.minimum : issue.maximum;
  const [inclusive, exclusive] = issue.code === "too_small" ? ["at least", "more than"] : ["at most", "less than"];
  const amount = `${issue.inclusive === false ? exclusive : inclusive} ${limit}`;
  if (issue.origin !== "string" && issue.origin !== "array") return `This must be ${amount}.`;
  if (issue.code === "too_small" && limit === 1) return "This cannot be empty.";
  return `This must have ${amount} ${issue.origin === "string" ? "characters" : "items"}.`;
}

/** Text is not shown, since a value in the wrong place may be a secret. */
function describe(value: unknown): string {
  if (value === null || value === undefined) return "nothing";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (value instanceof Date) return "a date";
  return typeNames[Array.isArray(value) ? "array" : typeof value] ?? `a ${typeof value}`;
}

function typeHint(types: string[], value: unknown): string | undefined {
  if (value === null) return "Give it a value, or remove it.";
  if (types.includes("text") && (["number", "boolean"].includes(typeof value) || value instanceof Date)) {
    return "Put it in quotes.";
  }
  if (types.includes("a list")) return "Write it as a list, even if it has one item.";
  if (typeof value === "string" && /^(true|false|-?[\d.]+)$/.test(value)) return "Remove the quotes.";
  return `Write ${joinWithOr(types)}.`;
}

function joinWithOr(choices: string[]): string {
  return choices.length < 2 ? choices.join("") : `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`;
}
