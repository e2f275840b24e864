import type { RunSummary } from "@reins/host";

export function statusOf({ status, abandoned, suspension }: RunSummary): string {
  const cause = abandoned ? "abandoned" : suspension?.reason;
  return cause ? `${status} (${cause})` : status;
}
