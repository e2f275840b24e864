import type { ModelChoice, Problem, RuntimeName } from "@reins/core";
import { problemOf } from "../problem.ts";
import type { Parts } from "../setup/parts.ts";
import { parseRuntimeName } from "../setup/runtimes.ts";

/** A warning if a task could not go there now. A run does not need its fallbacks, so it is no error. */
async function checkFallback(
  { services }: Pick<Parts, "services">,
  runtime: RuntimeName,
  model: ModelChoice | undefined,
): Promise<Problem[]> {
  try {
    await services.moves.check(runtime, model);
    return [];
  } catch (error) {
    const problem = problemOf(error, "warning");
    const name = typeof model === "string" && runtime === "native" ? model : runtime;
    return [{ ...problem, message: `The fallback ${name} cannot be used. ${problem.message}` }];
  }
}

/** For `doctor`: each list of the configuration, and whether its names could take a task now. */
export async function describeFallbacks(parts: Parts): Promise<{ detail: string; problems: Problem[] }> {
  const { runtimes = {}, models = {} } = parts.settings.config;
  const lists: string[] = [];
  const checks = new Map<string, Promise<Problem[]>>();
  for (const [owner, { fallback = [] }] of Object.entries(runtimes)) {
    if (fallback.length > 0) lists.push(`${owner} to ${fallback.join(", then ")}`);
    for (const name of fallback) {
      checks.set(`runtime ${name}`, checkFallback(parts, parseRuntimeName(name) as RuntimeName, undefined));
    }
  }
  for (const [owner, profile] of Object.entries(models)) {
    const fallback = typeof profile === "string" ? [] : (profile.fallback ?? []);
    if (fallback.length > 0) lists.push(`the model ${owner} to ${fallback.join(", then ")}`);
    for (const name of fallback) checks.set(`model ${name}`, checkFallback(parts, "native", name));
  }
  return { detail: lists.join("; "), problems: (await Promise.all(checks.values())).flat() };
}
