import type { Approval, ErrorInfo } from "@reins/core";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ApiError, type Clipped, get, post } from "../data/api.ts";
import { ago, revealed } from "../data/format.ts";
import { notify, runLink, useAction } from "../data/hooks.ts";
import { Icon } from "./icon.tsx";
import { Failure } from "./small.tsx";
import { Fold, Text, Value } from "./text.tsx";

function titleOf({ kind, tool, stepId }: Approval): string {
  if (kind === "input") return "The agent has a question";
  if (kind === "skill") return "Start this skill?";
  return revealed(kind === "step" ? `Go on past ${stepId}?` : `Allow ${tool}?`);
}

export function Preview({ approval: { preview, tool } }: { approval: Approval }): JSX.Element | null {
  if (preview === undefined) return null;
  const isDiff = tool !== "shell" && /^--- .*\n\+\+\+ /.test(preview);
  return <Text text={preview} look={isDiff ? "diff" : tool === "shell" ? "command" : "plain"} />;
}

/** `runName` is given where the run is not already on the page. */
export function ApprovalCard(props: { approval: Clipped<Approval>; runName?: string }): JSX.Element {
  const [whole, setWhole] = useState<Clipped<Approval>>();
  const [note, setNote] = useState("");
  const [response, setResponse] = useState("");
  const [answered, setAnswered] = useState(false);
  const { busy, error, run } = useAction();
  const approval = whole ?? props.approval;
  const { id, runId, kind, input, preview } = approval;
  const isQuestion = kind === "input";

  async function send(verdict: "approve" | "deny"): Promise<void> {
    const body = { ...(note && { note }), ...(isQuestion && verdict === "approve" && { response }) };
    const path = `approvals/${encodeURIComponent(id)}/${verdict}`;
    const { resumeError } = await post<{ resumeError?: ErrorInfo }>(path, body);
    if (resumeError) notify(`Your answer is kept, but the run could not go on. ${new ApiError(resumeError).message}`);
  }
  async function answer(verdict: "approve" | "deny", click: MouseEvent): Promise<void> {
    // The second half of a double click could land on the next card.
    if (click.detail > 1) return;
    setAnswered(await run(() => send(verdict)));
  }
  async function load(): Promise<void> {
    const all = await get<Approval[]>(`approvals?run=${encodeURIComponent(runId)}`);
    setWhole(all.find((candidate) => candidate.id === id));
  }

  return (
    <section class="approval" aria-label={titleOf(approval)}>
      <header>
        <Icon name={isQuestion ? "prompt" : "approval"} />
        <h3>{titleOf(approval)}</h3>
        <span class="quiet">
          {props.runName !== undefined && <a href={runLink(runId)}>{props.runName}</a>}
          {approval.stepId !== undefined && <span>{approval.stepId}</span>}
          <time title={approval.requestedAt}>{ago(approval.requestedAt)}</time>
        </span>
      </header>
      <Text text={revealed(approval.reason)} look="prose" />
      <Preview approval={approval} />
      {input !== undefined && (
        <Fold title="Arguments" open={preview === undefined && !isQuestion}>
          <Value value={input} />
        </Fold>
      )}
      {approval.clipped && (
        <button type="button" class="link" onClick={() => run(load)}>
          This was cut short. Load all of it to approve
        </button>
      )}
      {isQuestion && (
        <textarea
          aria-label="Your answer"
          placeholder="Your answer"
          rows={2}
          value={response}
          onInput={(event) => setResponse(event.currentTarget.value)}
        />
      )}
      <Failure message={error} />
      <footer>
        <input
          aria-label="Note"
          placeholder="Add a note"
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
        <button type="button" class="button" disabled={busy || answered} onClick={(click) => answer("deny", click)}>
          {isQuestion ? "Decline" : "Deny"}
        </button>
        <button
          type="button"
          class="button primary"
          disabled={busy || answered || approval.clipped || (isQuestion && response.trim() === "")}
          onClick={(click) => answer("approve", click)}
        >
          {isQuestion ? "Answer" : "Approve"}
        </button>
      </footer>
    </section>
  );
}
