import type { QuotaUsage } from "@reins/host";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatColumns, formatPrincipal } from "../text.ts";

export default async function quotas({ flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const found = await host.quotas();
  if (found.length === 0 && !flags.json) return printStderr("No quota is in use.");
  const header = ["PER", "FOR", "COST", "TOKENS", "RUNS", "WAITING", "RESETS"];
  await printResult(flags, found, () => formatColumns([header, ...found.map(rowOf)]));
}

function rowOf(quota: QuotaUsage): string[] {
  const { per, tenant, principal, limits, used, waiting, resetsAt = "-" } = quota;
  return [
    per,
    formatPrincipal({ tenant, ...principal }) || "-",
    limits.maxCostUsd === undefined ? "-" : `$${used.costUsd.toFixed(4)} of $${limits.maxCostUsd}`,
    limits.maxTotalTokens === undefined ? "-" : `${used.totalTokens} of ${limits.maxTotalTokens}`,
    limits.concurrentRuns === undefined ? "-" : `${used.concurrentRuns} of ${limits.concurrentRuns}`,
    String(waiting),
    resetsAt,
  ];
}
