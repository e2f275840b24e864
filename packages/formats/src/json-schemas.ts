import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  expertSchema,
  hostConfigSchema,
  manifestSchema,
  policySchema,
  runManifestSchema,
  runtimeNameSchema,
} from "@reins/core";
import { z } from "zod";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** One Expert, or a map of them. In a file the key is optional, and `runtime` may be a single name. */
function expertFileSchema(): z.ZodType {
  const runtime = z.union([runtimeNameSchema, z.array(runtimeNameSchema).min(1)]).optional();
  const expert = expertSchema
    .partial({ key: true })
    .extend({ runtime: runtime.describe(expertSchema.shape.runtime.description ?? "") });
  return z.union([expert, z.strictObject({ experts: z.record(z.string(), expert) })]);
}

/** Adds the schema of the map form of `variables`. zod checks that form inside a transform, which it cannot convert. */
function describeVariableMap([list, map]: JsonSchema[]): void {
  const { key, ...properties } = (list?.items as JsonSchema | undefined)?.properties ?? {};
  if (!map || !key || !properties.type) return;
  const declares: JsonSchema = { type: "object", required: ["type"], properties: { type: properties.type } };
  map.additionalProperties = { anyOf: [{ ...declares, properties, additionalProperties: false }, { not: declares }] };
}

/** Writes a JSON Schema of each kind of file, for editors: manifest, run-manifest, expert, policy and config. */
export async function writeJsonSchemas(folder: string): Promise<void> {
  const kinds: [name: string, title: string, schema: z.ZodType][] = [
    ["manifest", "manifest", manifestSchema],
    ["run-manifest", "run manifest", runManifestSchema],
    ["expert", "Expert", expertFileSchema()],
    ["policy", "policy", policySchema],
    ["config", "host configuration", hostConfigSchema],
  ];
  await mkdir(folder, { recursive: true });
  for (const [name, title, schema] of kinds) {
    // Draft 7 is the newest that every editor reads in full.
    const converted = z.toJSONSchema(schema, { io: "input", target: "draft-7" });
    describeVariableMap((converted.properties?.variables as JsonSchema | undefined)?.anyOf ?? []);
    const text = JSON.stringify({ title: `Reins ${title}`, ...converted }, null, 2);
    await writeFile(join(folder, `${name}.json`), `${text}\n`);
  }
}
