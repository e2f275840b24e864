import { isJsonObject, type Json } from "@reins/core";

/** A value with the defaults of its JSON Schema filled in, at any depth. It is the same object if there are none. */
export function withDefaults(value: Json, schema: Json | undefined): Json {
  if (!isJsonObject(schema)) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => withDefaults(item, schema.items));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  if (!isJsonObject(value)) return value;

  let filled = value;
  for (const [name, field] of Object.entries(isJsonObject(schema.properties) ? schema.properties : {})) {
    const given = Object.hasOwn(value, name) ? value[name] : undefined;
    const stated = given === undefined && isJsonObject(field) ? field.default : given;
    const inner = stated === undefined ? undefined : withDefaults(stated, field);
    if (inner !== undefined && inner !== given) filled = { ...filled, [name]: inner };
  }
  return filled;
}
