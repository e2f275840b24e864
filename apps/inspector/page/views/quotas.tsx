import type { QuotaUsage } from "@reins/host";
import type { JSX } from "preact";
import { count, dollars, fromNow, oneLine, plural } from "../data/format.ts";
import { usePolled } from "../data/hooks.ts";
import { Sheet } from "../parts/sheet.tsx";

const maxRows = 500;

interface UseProps {
  used: number;
  /** For the model calls in flight. */
  reserved?: number;
  limit: number | undefined;
  format(amount: number): string;
}

function Use({ used, reserved = 0, limit, format }: UseProps): JSX.Element {
  if (limit === undefined) return <td class="quiet">No limit</td>;
  const share = used >= limit ? 1 : used / limit;
  const toneBelowLimit = share >= 0.8 ? "waiting" : "running";
  return (
    <td>
      {format(used)} <span class="quiet">of {format(limit)}</span>
      <div class={`gauge is-${share === 1 ? "failed" : toneBelowLimit}`}>
        <i style={{ width: `${100 * share}%` }} />
      </div>
      {reserved > 0 && <small>{format(reserved)} more is reserved</small>}
    </td>
  );
}

function nameOf({ per, tenant, principal }: QuotaUsage): string {
  if (per === "host") return "The host";
  if (per === "tenant") return tenant ?? "No tenant";
  return [tenant, principal?.id, principal?.actsFor && `for ${principal.actsFor}`].filter(Boolean).join(" · ");
}

function Row({ quota }: { quota: QuotaUsage }): JSX.Element {
  const { per, limits, used, reserved, resetsAt, waiting } = quota;
  return (
    <tr>
      <th scope="row">
        {oneLine(nameOf(quota))}
        {per !== "host" && <small>{per}</small>}
      </th>
      <Use used={used.costUsd} reserved={reserved.costUsd} limit={limits.maxCostUsd} format={dollars} />
      <Use used={used.totalTokens} reserved={reserved.totalTokens} limit={limits.maxTotalTokens} format={count} />
      <Use used={used.concurrentRuns} limit={limits.concurrentRuns} format={count} />
      <td>
        {resetsAt ? fromNow(resetsAt) : "–"}
        {resetsAt && <small>{new Date(resetsAt).toLocaleString()}</small>}
      </td>
      <td>{waiting > 0 ? <span class="pill is-waiting">{plural(waiting, "run")}</span> : "–"}</td>
    </tr>
  );
}

export function Quotas(): JSX.Element {
  const { value, error } = usePolled<QuotaUsage[]>("quotas");
  const columns = ["Quota of", "Cost", "Tokens", "Runs at once", "Resets", "Waiting"];
  return (
    <>
      <Sheet title="Quotas" columns={columns} error={error?.message}>
        {value?.slice(0, maxRows).map((quota, index) => (
          <Row key={index} quota={quota} />
        ))}
      </Sheet>
      {value && value.length > maxRows && <p class="hint">{count(value.length - maxRows)} more: see reins quotas.</p>}
    </>
  );
}
