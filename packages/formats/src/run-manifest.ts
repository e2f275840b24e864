import { realpath } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { type Problem, type RunManifest, runManifestSchema } from "@reins/core";
import { isInside } from "./paths.ts";
import { error, quote, valueAt } from "./problems.ts";
import { check } from "./schema.ts";
import { type Loaded, readSource, toLoaded } from "./source.ts";

const refPath = ["agent", "ref"];

/** `agentFile` is the absolute path of the manifest that it names, which is not read here. */
export async function loadRunManifest(file: string): Promise<Loaded<RunManifest> & { agentFile?: string }> {
  const source = await readSource(file);
  if (!source.content) return toLoaded<RunManifest>(source, undefined);
  const { data } = source.content;
  const { value, problems } = check(runManifestSchema, data);
  const ref = valueAt(data, refPath);
  const agent = typeof ref === "string" && ref !== "" ? await findAgent(resolve(dirname(file)), ref) : [];
  const refProblems = typeof agent === "string" ? [] : agent;
  const loaded = toLoaded(source, { value, problems: [...problems, ...refProblems, ...repeatedVariables(data)] });
  return typeof agent === "string" ? { ...loaded, agentFile: agent } : loaded;
}

async function findAgent(folder: string, ref: string): Promise<string | Problem[]> {
  const file = resolve(folder, ref);
  const hint = "Move the run manifest to a folder that holds it, and write agent.ref from there.";
  const outside = [error(refPath, `${quote(ref)} is outside this file's folder.`, hint)];
  if (!isInside(folder, file)) return outside;
  try {
    return isInside(await realpath(folder), await realpath(file)) ? file : outside;
  } catch {
    return [error(refPath, `There is no file ${quote(ref)}.`, `It is looked for in ${folder}.`)];
  }
}

function repeatedVariables(data: unknown): Problem[] {
  const variables = valueAt(data, ["variables"]);
  const seen = new Set<string>();
  return (Array.isArray(variables) ? variables : []).flatMap((variable, index) => {
    const key = valueAt(variable, ["key"]);
    if (typeof key !== "string") return [];
    if (seen.has(key)) {
      return [error(["variables", index, "key"], `The variable ${quote(key)} is set twice.`, "Keep one of them.")];
    }
    seen.add(key);
    return [];
  });
}
