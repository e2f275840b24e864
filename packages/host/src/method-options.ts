// Checks the options passed to the host's methods, so that a filter or a restriction is never ignored silently.
import { didYouMean, isJsonObject, nearestName, ReinsError, type StoredRun } from "@reins/core";

export const tenantHint = "To keep to one tenant, call the method on `host.forTenant(id)`.";
/** Options that restrict what happens. Ignoring a misspelling of one would allow more than the caller meant. */
const restrictingOptions = ["budget", "policy", "check"];
const budgetKeys = ["maxTotalTokens", "maxCostUsd", "maxDurationMs"];

function noSuchOption(method: string, name: string, hint: string): ReinsError {
  return new ReinsError("INVALID_INPUT", `${method} has no option "${name}".`, { hint });
}

/** Refuses every unknown option. For a method that lists or removes runs, where the option may be meant as a filter. */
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

function tenantNamedBy(option: string, value: unknown): unknown {
  if (option === "tenant") return value;
  if (option === "principal") return (value as { tenant?: unknown } | null)?.tenant;
  return undefined;
}

/**
 * Refuses an unknown option only if it asks for a restriction that the method would not apply. For a method that acts
 * on one thing: programs often pass such a method the options object of another, which must keep working.
 */
export function refuseIgnoredRestrictions(
  method: string,
  options: object | undefined,
  known: string[],
  run?: StoredRun,
): void {
  for (const [name, value] of Object.entries(options ?? {})) {
    if (known.includes(name) || value === undefined || value === false) continue;

    const tenant = tenantNamedBy(name, value);
    if (run && tenant !== undefined && tenant !== run.tenant) throw noSuchOption(method, name, tenantHint);
    if (name === "dryRun") {
      const hint = known.includes("check") ? "Use `check`." : "Only `run` and `runExpert` have a dry run.";
      throw noSuchOption(method, name, hint);
    }
    if (known.includes("budget") && budgetKeys.includes(name)) throw noSuchOption(method, name, "Put it in `budget`.");

    const meant = nearestName(name, restrictingOptions);
    if (meant && known.includes(meant)) throw noSuchOption(method, name, `Did you mean "${meant}"?`);
  }
}
