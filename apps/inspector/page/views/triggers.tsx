import type { TriggerFiring, TriggerStatus } from "@reins/host";
import type { JSX } from "preact";
import { ago, fromNow } from "../data/format.ts";
import { usePolled } from "../data/hooks.ts";
import { runLink } from "../data/links.ts";
import { Sheet } from "../parts/sheet.tsx";

/** A daemon takes a moment to fire. */
const overdueAfterMs = 10_000;
const tones: Record<TriggerFiring["outcome"], string> = { started: "completed", skipped: "skipped", failed: "failed" };

function Last({ firing }: { firing: TriggerFiring | undefined }): JSX.Element {
  if (!firing) return <span class="quiet">Never</span>;
  const { at, outcome, runId, message } = firing;
  return (
    <>
      <span class={`pill is-${tones[outcome]}`}>{outcome}</span>{" "}
      {runId === undefined ? (
        ago(at)
      ) : (
        <a class="link" href={runLink(runId)} title={runId}>
          {ago(at)}
        </a>
      )}
      <small>{new Date(at).toLocaleString()}</small>
      {message && <small>{message}</small>}
    </>
  );
}

function Next({ trigger: { kind, next, waitsFor } }: { trigger: TriggerStatus }): JSX.Element {
  if (next === undefined) return <span class="quiet">{kind === "webhook" ? "At the next delivery" : "Never"}</span>;
  if (waitsFor !== undefined) {
    return (
      <a class="link" href={runLink(waitsFor)}>
        When its last run has ended
      </a>
    );
  }
  const lateMs = Date.now() - Date.parse(next);
  return (
    <>
      {lateMs < 0 ? fromNow(next) : <span class="pill is-waiting">{lateMs > overdueAfterMs ? "overdue" : "due"}</span>}
      <small>{new Date(next).toLocaleString()}</small>
      {lateMs > overdueAfterMs && <small>Is reins daemon running?</small>}
    </>
  );
}

function Row({ trigger }: { trigger: TriggerStatus }): JSX.Element {
  const { name, run, tenant, cron, timezone, scheme, last } = trigger;
  return (
    <tr>
      <th scope="row">
        {name}
        <small>{[run, tenant].filter(Boolean).join(" · ")}</small>
      </th>
      <td>
        {cron ? <code>{cron}</code> : "Webhook"}
        <small>{timezone ?? scheme}</small>
      </td>
      <td>
        <Last firing={last} />
      </td>
      <td>
        <Next trigger={trigger} />
      </td>
    </tr>
  );
}

export function Triggers(): JSX.Element {
  const { value, error } = usePolled<TriggerStatus[]>("triggers");
  return (
    <Sheet title="Triggers" columns={["Trigger", "Fires at", "Last firing", "Next firing"]} error={error?.message}>
      {value?.map((trigger) => (
        <Row key={trigger.name} trigger={trigger} />
      ))}
    </Sheet>
  );
}
