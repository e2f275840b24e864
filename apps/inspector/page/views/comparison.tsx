// The runs of `reins compare`, side by side.
import type { Usage } from "@reins/core";
import type { Comparison as Compared, ComparedRun } from "@reins/host";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { runPath } from "../data/api.ts";
import { duration, escapeInvisible, plural } from "../data/format.ts";
import { usePolled } from "../data/hooks.ts";
import { runLink } from "../data/links.ts";
import { formatCost, formatTokens, noSpend, type Spend } from "../data/spend.ts";
import { displayStatus, ErrorMessage } from "../parts/common.tsx";
import { Icon } from "../parts/icon.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Collapsible, Text } from "../parts/text.tsx";
import { Diff } from "./diff.tsx";

function spendOf(usage: Usage): Spend {
  return { ...noSpend(), ...usage };
}

function Status({ run }: { run: ComparedRun }): JSX.Element {
  const { status, label } = displayStatus({ status: run.status, abandoned: false });
  const problem = run.error ?? run.suspension;
  return (
    <>
      <span class={`pill is-${status}`}>
        <Icon name={status} />
        {run.runId === undefined ? "did not start" : label}
      </span>
      {run.movedTo && <p class="quiet">Moved to {run.movedTo}.</p>}
      {problem && <Text text={problem.message} format="prose" />}
    </>
  );
}

function Check({ run: { check } }: { run: ComparedRun }): JSX.Element {
  if (!check) return <span class="quiet">Not run</span>;
  if (check.error) return <p class="callout is-waiting">Could not run: {check.error.message}</p>;
  const passed = check.exitCode === 0;
  return (
    <>
      <span class={`pill is-${passed ? "completed" : "failed"}`}>
        {passed ? "passed" : `failed with exit code ${check.exitCode}`}
      </span>
      {check.output && (
        <Collapsible title="What it printed" open={!passed}>
          <Text text={check.output} format="plain" />
        </Collapsible>
      )}
    </>
  );
}

function ApplyCommand({ runId }: { runId: string }): JSX.Element {
  const [label, setLabel] = useState("Copy");
  const command = `reins apply ${runId}`;
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(command).then(
      () => setLabel("Copied"),
      () => setLabel("Not copied"),
    );
  return (
    <>
      <Text text={command} format="command" />
      <p class="actions">
        <button type="button" class="link" onClick={copy}>
          {label}
        </button>
        <a class="link" href={runLink(runId, "changes")}>
          Apply it here
        </a>
      </p>
    </>
  );
}

const rows: Record<string, (run: ComparedRun & { runId: string }) => ComponentChildren> = {
  Check: (run) => <Check run={run} />,
  Time: ({ durationMs }) => duration(durationMs),
  Tokens: ({ usage }) => formatTokens(spendOf(usage)),
  Cost: ({ usage }) => formatCost(spendOf(usage)),
  Files: ({ files }) => `${plural(files.length, "file")} changed`,
  Apply: ({ runId, files }) => (files.length > 0 ? <ApplyCommand runId={runId} /> : "–"),
  Report: ({ output }) => (output ? <Markdown text={output} /> : "–"),
  Diff: ({ runId, files, status, durationMs }) =>
    files.length > 0 ? <Diff runId={runId} choice={{}} version={`${status} ${durationMs}`} /> : "–",
};

export function Comparison({ runId }: { runId: string }): JSX.Element {
  // Reading the runs' changes takes git, so it is repeated only while one of them can still go on.
  const [isOver, setOver] = useState(false);
  const { value: comparison, error } = usePolled<Compared>(runPath(runId, "comparison"), isOver ? "over" : undefined);
  if (!comparison) return <ErrorMessage message={error?.message} />;

  const { text, check, runs } = comparison;
  const hasEnded = ({ runId: id, status }: ComparedRun): boolean => !id || ["completed", "cancelled"].includes(status);
  if (!isOver && runs.every(hasEnded)) setOver(true);
  const shownRows = Object.entries(rows).filter(([name]) => name !== "Check" || check !== undefined);
  return (
    <div class="sheet comparison" tabIndex={-1}>
      <h1>Comparison</h1>
      <Text text={text} format="prose" />
      {check !== undefined && (
        <p class="quiet">
          Checked with <code>{escapeInvisible(check)}</code>
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <section class="wide" aria-label="Results" tabIndex={0}>
        <table style={{ "--count": runs.length }}>
          <thead>
            <tr>
              <td />
              {runs.map(({ runtime, runId: id }) => (
                <th key={runtime} scope="col">
                  {id === undefined ? (
                    runtime
                  ) : (
                    <a class="link" href={runLink(id, "conversation")}>
                      {runtime}
                    </a>
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr>
              <th scope="row">Status</th>
              {runs.map((run) => (
                <td key={run.runtime}>
                  <Status run={run} />
                </td>
              ))}
            </tr>
            {shownRows.map(([name, cellOf]) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {runs.map((run) => (
                  <td key={run.runtime}>{run.runId === undefined ? "–" : cellOf({ ...run, runId: run.runId })}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </div>
  );
}
