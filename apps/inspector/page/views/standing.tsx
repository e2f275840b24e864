import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { post, runPath } from "../data/api.ts";
import { useAction } from "../data/hooks.ts";
import type { RunRecord } from "../data/record.ts";
import { Notes } from "../parts/entry.tsx";
import { Failure } from "../parts/small.tsx";
import { Value } from "../parts/text.tsx";
import { Whole } from "../parts/whole.tsx";

const doubts = { retry: "Run it again", skip: "Skip it", fail: "Fail the run" };
const budgets = { maxTotalTokens: "tokens", maxCostUsd: "dollars", maxDurationMs: "milliseconds" };

/** The budget that a suspension names, unless it is the host's limit, which no resume can raise. */
function exhausted(message: string): [key: string, unit: string] | undefined {
  return Object.entries(budgets).find(([key]) => message.includes(key) && !message.includes(`limits.${key}`));
}

/** How the run stands, and the ways to go on from there. */
export function Standing({
  id,
  record,
  abandoned,
}: {
  id: string;
  record: RunRecord;
  abandoned: boolean;
}): JSX.Element {
  const { ending } = record;
  const { busy, error, run } = useAction();
  const [amount, setAmount] = useState("");
  const { reason, message = "" } = ending?.type === "run.suspended" ? ending : {};
  const [key, unit] = (reason === "budget" && exhausted(message)) || [];
  const resume = (label: string, body: object = {}): JSX.Element => (
    <button type="button" class="button" disabled={busy} onClick={() => run(() => post(runPath(id, "resume"), body))}>
      {label}
    </button>
  );
  const raised = key && amount ? { budget: { [key]: Number(amount) } } : {};

  return (
    <section class="standing" aria-label="Result">
      {ending?.type === "run.completed" && (
        <>
          <h2>Output</h2>
          <Whole event={ending}>{({ output }) => <Value value={output} prose />}</Whole>
        </>
      )}
      {ending?.type === "run.failed" && (
        <p class="callout is-failed">
          <code>{ending.error.code}</code> {ending.error.message} {ending.error.hint}
        </p>
      )}
      {ending?.type === "run.cancelled" && (
        <p class="callout is-pending">Cancelled{ending.by && ` by ${ending.by}`}.</p>
      )}
      {ending?.type === "run.suspended" && <p class="callout is-waiting">{ending.message}</p>}
      {abandoned && <p class="callout is-waiting">No worker holds this run. Its finished work is kept.</p>}
      <div class="actions">
        {key && (
          <label class="amount">
            New total in {unit}
            <input type="number" step="any" value={amount} onInput={(event) => setAmount(event.currentTarget.value)} />
          </label>
        )}
        {reason === "in-doubt"
          ? Object.entries(doubts).map(([inDoubt, label]) => resume(label, { inDoubt }))
          : (abandoned || (reason && reason !== "client") || ending?.type === "run.failed") && resume("Resume", raised)}
      </div>
      <Failure message={error} />
      <Notes item={record.root} />
    </section>
  );
}
