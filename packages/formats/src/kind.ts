import { basename } from "node:path";
import { hostConfigSchema, isJsonObject, nearestName, type Problem } from "@reins/core";
import { isModule } from "./module.ts";
import { error } from "./problems.ts";
import { isMarkdown, readSource } from "./source.ts";

export type Kind = "manifest" | "run-manifest" | "experts" | "policy" | "config" | "mcp";

const fileNamePatterns: [Kind, RegExp][] = [
  ["config", /(^|\.)config\.\w+$/],
  ["mcp", /(^|\.)mcp\.json$/],
  ["run-manifest", /\.run\.\w+$/],
  ["manifest", /(^|\.)(agent|manifest)\.\w+$/],
  ["policy", /(^|\.)policy\.\w+$/],
  ["experts", /^(reins|perstack)\.toml$|(^|\.)experts?\.\w+$/],
];

/** What a file holds. `problems` is empty when there is a kind, since that kind's loader reports them. */
export async function detectKind(file: string): Promise<{ kind?: Kind; problems: Problem[] }> {
  if (isModule(file) && kindByName(file) === "config") return { kind: "config", problems: [] };
  const source = await readSource(file);
  const kind = kindOf(file, source.content?.data);
  if (kind) return { kind, problems: [] };
  const hint = "A manifest has steps, a run manifest agent, a policy safety, and an Expert an instruction.";
  const unknown = source.content ? [error([], "This is not a kind of file that Reins reads.", hint)] : [];
  return { problems: [...source.problems, ...unknown].map(source.locate) };
}

/** Goes by the keys that only one kind has, then by the file's name, then by weaker signs. Keys may be misspelt. */
export function kindOf(file: string, data: unknown): Kind | undefined {
  if (isMarkdown(file)) return "experts";
  const fields = isJsonObject(data) ? data : {};
  const keys = Object.keys(fields);
  // A configuration's `instructions` and `runtimes` are not misspellings of another kind's keys.
  const configKeys = Object.keys(hostConfigSchema.shape);
  const otherKeys = keys.filter((key) => !configKeys.includes(key));
  const hasKeyLike = (...wanted: string[]): boolean => otherKeys.some((key) => nearestName(key, wanted));

  if (hasKeyLike("steps")) return "manifest";
  if (hasKeyLike("agent")) return "run-manifest";
  if (hasKeyLike("safety") || (hasKeyLike("runtime") && isJsonObject(fields.runtime))) return "policy";
  if (isJsonObject(fields.experts) || keys.includes("instruction")) return "experts";
  if (hasKeyLike("mcpServers")) return "mcp";

  const byName = kindByName(file);
  if (byName) return byName;

  if (hasKeyLike("schemaVersion")) return "manifest";
  if (hasKeyLike("instruction", "experts", "key", "skills", "delegates")) return "experts";
  if (keys.includes("instructions") && hasKeyLike("name", "description", "tools")) return "experts";
  if (keys.some((key) => nearestName(key, configKeys))) return "config";
  const isServer = (entry: unknown): boolean => isJsonObject(entry) && ("command" in entry || "url" in entry);
  return keys.length > 0 && Object.values(fields).every(isServer) ? "mcp" : undefined;
}

function kindByName(file: string): Kind | undefined {
  return fileNamePatterns.find(([, pattern]) => pattern.test(basename(file).toLowerCase()))?.[0];
}
