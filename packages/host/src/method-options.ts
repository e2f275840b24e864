import { didYouMean, isJsonObject, nearestName, ReinsError, type StoredRun } from "@reins/core";

const tenantHint = "To keep to one tenant, call the method on `host.forTenant(id)`.";
/** Options that hold something back, so that a misspelling of one would let more happen. */
const limiting = ["budget", "policy", "check"];
const budgetKeys = ["maxTotalTokens", "maxCostUsd", "maxDurationMs"];

function noSuchOption(method: string, name: string, hint: string): ReinsError {
  return new ReinsError("INVALID_INPUT", `${method} has no option "${name}".`, { hint });
}

/** For a method that lists or removes, where an option that is ignored may have been meant as a filter. */
export function refuseUnknownOptions(method: string, options: unknown, known: string[]): void {
  if (options === undefined || options === null) return;
  const usage = `Its options are: ${known.join(", ") || "none"}.`;
  if (!isJsonObject(options)) {
    throw new ReinsError("INVALID_INPUT", `The options of ${method} must be an object.`, { hint: usage });
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const isAboutTenants = /^(tenant|principal)/.test(unknown);
  throw noSuchOption(method, unknown, isAboutTenants ? tenantHint : (didYouMean(unknown, known) ?? usage));
}

/**
 * For a method that acts on one thing. Programs hand these the options of other methods, so an unknown option is
 * refused only if it asks for a restriction that would not hold.
 */
export function refuseIgnoredRestrictions(
  method: string,
  options: object | undefined,
  known: string[],
  run?: StoredRun,
): void {
  for (const [name, value] of Object.entries(options ?? {})) {
    if (known.includes(name) || value === undefined || value === false) continue;
    const tenant: unknown = name === "principal" ? value?.tenant : name === "tenant" ? value : undefined;
    if (run && tenant !== undefined && tenant !== run.tenant) throw noSuchOption(method, name, tenantHint);
    if (name === "dryRun") {
      const hint = known.includes("check") ? "Use `check`." : "Only `run` and `runExpert` have a dry run.";
      throw noSuchOption(method, name, hint);
    }
    if (known.includes("budget") && budgetKeys.includes(name)) throw noSuchOption(method, name, "Put it in `budget`.");
    const meant = nearestName(name, limiting);
    if (meant && known.includes(meant)) throw noSuchOption(method, name, `Did you mean "${meant}"?`);
  }
}
