import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { writeJsonSchemas } from "@reins/formats";

/**
 * The folder of JSON Schemas that a project's files can name by a relative path. One that the project has installed
 * stays current and is there for everyone who clones it. Otherwise a copy goes in `.reins`, which git ignores.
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
  return `# yaml-language-server: $schema=./${relative(dirname(file), schema).replaceAll("\\", "/")}\n`;
}
