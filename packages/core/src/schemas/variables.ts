import { z } from "zod";
import { isJsonObject, type Json, jsonObjectSchema, jsonSchema } from "./json.ts";

const reserved = new Set(["__proto__", "prototype", "constructor", "loop"]);

export const variableKeySchema = z
  .string()
  .min(1)
  .max(100)
  .refine((key) => !key.includes("."), "A variable's name cannot contain a dot.")
  .refine((key) => !reserved.has(key.toLowerCase()), "This name is reserved. Choose another.");

const variableTypeSchema = z.enum(["string", "number", "boolean", "object", "array", "json"]);
export type VariableType = z.infer<typeof variableTypeSchema>;

const declarationSchema = z.strictObject({
  type: variableTypeSchema.describe("`json` is an object or an array."),
  value: jsonSchema.optional().describe("The default."),
  requiresOverride: z.boolean().optional().describe("Demand a value for each run, even if there is a default."),
  description: z.string().optional(),
  metadata: jsonObjectSchema.optional(),
});

const variableSchema = declarationSchema.extend({ key: variableKeySchema });
export type Variable = z.infer<typeof variableSchema>;

export function typeOfValue(value: Json): VariableType {
  if (value === null) return "json";
  if (Array.isArray(value)) return "array";
  return typeof value as "string" | "number" | "boolean" | "object";
}

const variableMapSchema = z.record(variableKeySchema, jsonSchema).transform((map, context) =>
  Object.entries(map).flatMap(([key, entry]): Variable[] => {
    if (!isJsonObject(entry) || !variableTypeSchema.safeParse(entry.type).success) {
      return [{ key, type: typeOfValue(entry), value: entry }];
    }
    const declared = declarationSchema.safeParse(entry);
    if (declared.success) return [{ key, ...declared.data }];
    for (const issue of declared.error.issues) context.addIssue({ ...issue, path: [key, ...issue.path] });
    return [];
  }),
);

export const variablesSchema = z
  .union([z.array(variableSchema), variableMapSchema])
  .describe("A list, or a map in which an entry with a valid `type` is a declaration and any other is a default.");
