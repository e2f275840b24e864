import { formatPath, ReinsError } from "./error.ts";
import { isJsonObject, type JsonObject } from "./schemas/json.ts";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: readonly Issue[] };
type Converter = (options: { target: string; libraryOptions: Record<string, unknown> }) => unknown;

/** The part of the Standard Schema interface (https://standardschema.dev) that Reins uses. */
interface StandardSchema {
  readonly "~standard": {
    validate(value: unknown): Validation | Promise<Validation>;
    readonly jsonSchema?: { input: Converter; output: Converter };
  };
}

const maxIssuesShown = 5;

export function isStandardSchema(schema: unknown): schema is StandardSchema {
  return "~standard" in Object(schema);
}

/** Converts a Standard Schema to JSON Schema, if its library can. A JSON Schema is returned unchanged. */
export function jsonSchemaOf(schema: object | undefined, side: "input" | "output"): JsonObject | undefined {
  if (!isStandardSchema(schema)) return isJsonObject(schema) ? schema : undefined;
  // Without `unrepresentable`, zod throws on a type that JSON Schema lacks, such as a date.
  const options = { target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } };
  const converted = schema["~standard"].jsonSchema?.[side](options);
  if (!isJsonObject(converted)) return undefined;
  const { $schema: _dialect, ...rest } = converted;
  return rest;
}

/** The JSON Schema of what a model must write to satisfy `schema`. `subject` names it in the error. */
export function requireJsonSchema(schema: object, subject: string): JsonObject {
  const converted = jsonSchemaOf(schema, "input");
  if (converted) return converted;
  throw new ReinsError("INVALID_INPUT", `${subject} cannot convert itself to JSON Schema, which the model needs.`, {
    hint: "Use zod 4.2 or ArkType 2.1.28 or later, or wrap Valibot's in toStandardJsonSchema of @valibot/to-json-schema.",
  });
}

export function describeIssues(issues: readonly Issue[]): string {
  const described = issues.slice(0, maxIssuesShown).map(({ message, path = [] }) => {
    const keys = path.map((part) => (typeof part === "object" ? part.key : part));
    const field = formatPath(keys.map((key) => (typeof key === "number" ? key : String(key))));
    return field ? `${field}: ${message}` : message;
  });
  if (issues.length > maxIssuesShown) described.push(`and ${issues.length - maxIssuesShown} more`);
  return described.join("; ");
}
