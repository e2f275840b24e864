import {
  isJsonObject,
  type Json,
  type JsonObject,
  jsonObjectSchema,
  type Problem,
  type Skill,
  skillSchema,
} from "@reins/core";
import { error, under, warning } from "../problems.ts";
import { type Checked, check } from "../schema.ts";
import { parseValue } from "../source.ts";
import { sortUnknownKeys } from "../unknown-keys.ts";

export function readSkill(key: string, data: Json): Checked<Skill> {
  const shape = skillSchema.options.find(
    (option) => isJsonObject(data) && option.shape.type.value === data.type,
  )?.shape;
  if (!shape || !isJsonObject(data)) return check(skillSchema, data);
  const { fields, problems } = knownFields(key, data, Object.keys(shape));
  if (isJsonObject(fields.tools)) {
    const tools = Object.entries(fields.tools).map(([name, tool]) => ({ name, ...readInteractiveTool(name, tool) }));
    fields.tools = Object.fromEntries(tools.map(({ name, value }) => [name, value]));
    problems.push(...tools.flatMap((tool) => under(["tools", tool.name], tool.problems)));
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
  const inputSchema = typeof inputJsonSchema === "string" ? parseOrNothing(inputJsonSchema) : inputJsonSchema;
  const { value, problems: tooLarge } = parseValue(jsonObjectSchema, inputSchema);
  if (!value) {
    const reason = isJsonObject(inputSchema) ? tooLarge[0]?.message : undefined;
    problems.push(
      error(
        ["inputJsonSchema"],
        reason ?? "This is not a JSON object.",
        `Write a JSON Schema, such as '{"type":"object"}'.`,
      ),
    );
  }
  if (tool.inputSchema) problems.push(error(["inputSchema"], "The schema is given twice.", "Remove inputJsonSchema."));
  return { value: { ...tool, inputSchema: value ?? {} }, problems };
}

/** perstack lets an entry repeat its key as `name`. */
function knownFields(key: string, data: JsonObject, known: string[]): { fields: JsonObject; problems: Problem[] } {
  const problems = sortUnknownKeys(data, [...known, "name"], []);
  if ((data.name ?? key) !== key) problems.push(warning(["name"], "The entry's key is used as its name."));
  return { fields: Object.fromEntries(Object.entries(data).filter(([name]) => known.includes(name))), problems };
}

function parseOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
