import {
  isJsonObject,
  type Json,
  type JsonObject,
  jsonObjectSchema,
  type Problem,
  type Skill,
  skillSchema,
} from "@reins/core";
import { error, prefixPaths, warning } from "../problems.ts";
import { type Checked, check } from "../schema.ts";
import { parseValue } from "../source.ts";
import { checkUnknownKeys } from "../unknown-keys.ts";

export function readSkill(key: string, data: Json): Checked<Skill> {
  if (!isJsonObject(data)) return check(skillSchema, data);
  const shape = skillSchema.options.find((option) => option.shape.type.value === data.type)?.shape;
  if (!shape) return check(skillSchema, data);

  const { fields, problems } = knownFields(key, data, Object.keys(shape));
  if (isJsonObject(fields.tools)) {
    const tools = Object.entries(fields.tools).map(([name, tool]) => ({ name, ...readInteractiveTool(name, tool) }));
    fields.tools = Object.fromEntries(tools.map(({ name, value }) => [name, value]));
    problems.push(...tools.flatMap((tool) => prefixPaths(["tools", tool.name], tool.problems)));
  }
  if (fields.packageName && Array.isArray(fields.args) && fields.args.length > 0) {
    problems.push(error(["args"], "A skill cannot have both packageName and args.", "Move the package into args."));
  }
  const checked = check(skillSchema, fields);
  return { value: checked.value, problems: [...problems, ...checked.problems] };
}

/** perstack writes a tool's schema as JSON inside a string. */
function readInteractiveTool(key: string, data: Json): { value: Json; problems: Problem[] } {
  if (!isJsonObject(data)) return { value: data, problems: [] };
  const { fields, problems } = knownFields(key, data, ["description", "inputSchema", "inputJsonSchema"]);
  const { inputJsonSchema, ...tool } = fields;
  if (inputJsonSchema === undefined) return { value: tool, problems };
  const inputSchema = typeof inputJsonSchema === "string" ? tryParseJson(inputJsonSchema) : inputJsonSchema;
  const { value, problems: tooLarge } = parseValue(jsonObjectSchema, inputSchema);
  if (!value) {
    const reason = isJsonObject(inputSchema) ? tooLarge[0]?.message : undefined;
    const hint = `Write a JSON Schema, such as '{"type":"object"}'.`;
    problems.push(error(["inputJsonSchema"], reason ?? "This is not a JSON object.", hint));
  }
  if (tool.inputSchema) problems.push(error(["inputSchema"], "The schema is given twice.", "Remove inputJsonSchema."));
  return { value: { ...tool, inputSchema: value ?? {} }, problems };
}

/** perstack lets an entry repeat its key as `name`. */
function knownFields(key: string, data: JsonObject, known: string[]): { fields: JsonObject; problems: Problem[] } {
  const problems = checkUnknownKeys(data, [...known, "name"], []);
  if ((data.name ?? key) !== key) problems.push(warning(["name"], "The entry's key is used as its name."));
  return { fields: Object.fromEntries(Object.entries(data).filter(([name]) => known.includes(name))), problems };
}

function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
