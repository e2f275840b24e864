import type { RunSummary } from "@reins/host";

/** A run's status with its cause, such as `suspended (approval)`. */
export function describeStatus({ status, abandoned, queued, suspension, dueAt }: RunSummary): string {
  if (abandoned) return `${status} (abandoned)`;
  if (queued) return `${status} (queued)`;
  if (suspension && dueAt) return `${status} (${suspension.reason}, due ${dueAt})`;
  return suspension ? `${status} (${suspension.reason})` : status;
}
