// The answer to a question that has a schema: a flat form, as an MCP server asks for.
import { type Answer, type Approval, isJsonObject, type Json, type JsonObject, ReinsError } from "@reins/core";
import { mismatch } from "../language/json-schema.ts";

type Given = Omit<Answer, "respondedAt">;

function fieldsOf({ properties }: JsonObject): [string, JsonObject][] {
  const entries = Object.entries(isJsonObject(properties) ? properties : {});
  return entries.map(([name, field]) => [name, isJsonObject(field) ? field : {}]);
}

/** Tells a person how to answer, with a line for each field. */
export function describeForm(schema: JsonObject): string {
  const required = [schema.required ?? []].flat();
  const lines = fieldsOf(schema).map(([name, field]) => {
    const traits = [
      describeValues(field),
      required.includes(name) && field.default === undefined && "required",
      field.default !== undefined && `${JSON.stringify(field.default)} by default`,
    ];
    const about = field.description ?? field.title;
    return `${name} (${traits.filter(Boolean).join(", ")})${about ? `: ${about}` : ""}`;
  });
  if (lines.length === 0) return "To agree, answer {}.";
  const how = lines.length === 1 ? "Answer with the value of:" : "Answer with a JSON object that has:";
  return [how, ...lines].join("\n");
}

function describeValues(field: JsonObject): string {
  if (field.type === "array") return `a list of ${describeValues(isJsonObject(field.items) ? field.items : {})}`;
  const titled = [field.oneOf ?? field.anyOf ?? []].flat().filter(isJsonObject);
  const choices = [
    ...[field.enum ?? []].flat().map((choice) => JSON.stringify(choice)),
    ...titled.map((choice) => `${JSON.stringify(choice.const)} for ${choice.title}`),
  ];
  return choices.length > 0 ? choices.join(" or ") : String(field.format ?? field.type ?? "any");
}

/** Gives the answer as it is recorded, with the schema's defaults. Throws if it does not fit. */
export async function fitToForm({ schema }: Approval, given: Given): Promise<Given> {
  if (!schema || !given.approved) return given;
  const fields = fieldsOf(schema);
  // As for any question, a note stands in for a response. It is all that a chat's client can send.
  const values = valuesOf(fields, given.response ?? (given.note || {}));
  const defaults = fields.flatMap(([name, field]) => (field.default === undefined ? [] : [[name, field.default]]));
  const response = isJsonObject(values) ? { ...Object.fromEntries(defaults), ...values } : values;
  const wrong = await mismatch({ ...schema, type: "object", additionalProperties: false }, response);
  if (wrong === undefined) return { ...given, response };
  throw new ReinsError("INVALID_INPUT", `The response does not fit the question. ${wrong}`, {
    hint: `It is still pending. ${describeForm(schema)}`,
  });
}

/** Prompts and text boxes give text, and a form of one field takes that field's value alone. */
function valuesOf(fields: [string, JsonObject][], response: Json): Json {
  const parsed = typeof response === "string" ? parseIfJson(response) : response;
  const [only] = fields;
  if (isJsonObject(parsed) || !only || fields.length > 1) return parsed;
  const [name, { type }] = only;
  const isScalar = typeof response !== "object";
  return { [name]: type === "string" && isScalar && typeof parsed !== "string" ? String(response) : parsed };
}

function parseIfJson(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
