import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { writeJsonSchemas } from "@reins/formats";

/**
 * Returns a folder of JSON Schemas that the project's files can name by a relative path. The schemas of a Reins that
 * is installed in the project are preferred, since they stay current and exist in every clone. Otherwise a copy is
 * written to `.reins`, which git ignores.
 */
export async function provideSchemas(project: string): Promise<string> {
  const installed = ["@reins/cli", "reins"]
    .map((name) => join(project, "node_modules", name, "dist", "schemas"))
    .find((folder) => existsSync(folder));
  if (installed) return installed;

  const copy = join(project, ".reins", "schemas");
  await writeJsonSchemas(copy);
  return copy;
}

/** The first line of a YAML file, by which an editor finds its schema. */
export function schemaComment(file: string, schema: string): string {
  const path = relative(dirname(file), schema).replaceAll("\\", "/");
  return `# yaml-language-server: $schema=./${path}\n`;
}
