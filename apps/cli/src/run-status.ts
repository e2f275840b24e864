import type { RunSummary } from "@reins/host";

export function statusOf({ status, abandoned, queued, suspension }: RunSummary): string {
  const cause = abandoned ? "abandoned" : queued ? "queued" : suspension?.reason;
  return cause ? `${status} (${cause})` : status;
}
