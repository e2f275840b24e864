import type { Approval } from "@reins/core";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { approvalPath, type Clipped, get } from "../data/api.ts";
import type { Card } from "../data/cards.ts";
import { ago, escapeInvisible } from "../data/format.ts";
import { useAction } from "../data/hooks.ts";
import { runLink } from "../data/links.ts";
import { lookUpOutcome, sendAnswer, type Verdict } from "../data/outcomes.ts";
import { useSeen, useSteadiness } from "../data/visibility.ts";
import { deadlineOf } from "../data/waiting.ts";
import { ErrorMessage } from "./common.tsx";
import { Icon } from "./icon.tsx";
import { OutcomeLine } from "./outcome.tsx";
import { GivenArguments, isAskedAgain, Request } from "./request.tsx";

const lookUpAgainMs = 3000;

function titleOf(approval: Approval): string {
  const { kind, tool, stepId } = approval;
  if (kind === "input") return approval.schema ? "An MCP server has a question" : "The agent has a question";
  if (kind === "skill") return "Start this skill?";
  if (kind === "step") return escapeInvisible(`Go on past ${stepId}?`);
  if (tool === undefined) return escapeInvisible(`Approve this ${kind}?`);
  return escapeInvisible(`${isAskedAgain(approval) ? "Asked again: allow" : "Allow"} ${tool}?`);
}

/** Finds out why an approval has left the list, and keeps trying while the server cannot say. */
function useLookUp({ approval, isListed, outcome }: Card): void {
  const needed = !isListed && !outcome?.answer;
  const hasOutcome = outcome !== undefined;
  useEffect(() => {
    if (!needed) return;
    const lookUp = (): void => {
      lookUpOutcome(approval).catch(() => {});
    };
    lookUp();
    const timer = hasOutcome ? undefined : setInterval(lookUp, lookUpAgainMs);
    return () => clearInterval(timer);
  }, [needed, hasOutcome]);
}

/** `runName` is given where the run is not already on the page. */
export function ApprovalCard({ card, runName }: { card: Card; runName?: string }): JSX.Element {
  const [fullApproval, setFullApproval] = useState<Clipped<Approval>>();
  const [note, setNote] = useState("");
  const [response, setResponse] = useState("");
  const [clickIgnored, setClickIgnored] = useState(false);
  const { busy, error, run } = useAction();
  const approval = fullApproval ?? card.approval;
  const { outcome } = card;
  const isQuestion = approval.kind === "input";

  const content = useRef<HTMLDivElement>(null);
  const footer = useRef<HTMLElement>(null);
  const seen = useSeen(content, approval);
  const { steady, isSteadyNow } = useSteadiness(footer, card.isNew);
  useLookUp(card);

  // The outcome gets at least the room that the controls had, so that the next card does not move up.
  const controlsHeight = useRef(0);
  useLayoutEffect(() => {
    if (!outcome) controlsHeight.current = footer.current?.offsetHeight ?? 0;
  });

  const allowed: Record<Verdict, boolean> = {
    deny: !busy,
    approve: !busy && seen.all && !approval.clipped && (!isQuestion || response.trim() !== ""),
  };
  function answer(verdict: Verdict, click: MouseEvent, always: boolean): void {
    // `detail` counts clicks, and is 0 for a key. A key goes to the focused button wherever that is, but a click hits
    // whatever has just moved under the pointer.
    const isDeliberate = click.detail === 0 || (click.detail === 1 && isSteadyNow());
    if (!allowed[verdict]) return;
    setClickIgnored(!isDeliberate);
    if (!isDeliberate) return;

    const body: { note?: string; response?: string; always?: true } = {};
    if (always) body.always = true;
    if (note) body.note = note;
    if (isQuestion && verdict === "approve") body.response = response;
    void run(() => sendAnswer(approval, verdict, body));
  }
  const answerButton = (verdict: Verdict, label: string, always = false): JSX.Element => (
    <button
      type="button"
      class={verdict === "approve" && !always ? "button primary" : "button"}
      aria-disabled={!allowed[verdict] || !steady}
      onClick={(click) => answer(verdict, click, always)}
    >
      {label}
    </button>
  );
  const loadInFull = async (): Promise<void> => setFullApproval(await get<Approval>(approvalPath(approval.id)));

  const controls = (
    <>
      {isQuestion && (
        <textarea
          aria-label="Your answer"
          placeholder="Your answer"
          rows={2}
          value={response}
          onInput={(event) => setResponse(event.currentTarget.value)}
        />
      )}
      <div class="answers">
        <input
          aria-label="Note"
          placeholder="Add a note"
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
        {answerButton("deny", isQuestion ? "Decline" : "Deny")}
        {answerButton("approve", isQuestion ? "Answer" : "Approve")}
      </div>
      {approval.grantable && (
        <div class="always">
          <span class="quiet">{escapeInvisible(`Also grant, from now on, ${approval.grantable.description}.`)}</span>
          {answerButton("approve", "Always allow", true)}
        </div>
      )}
      <div class="unseen">
        {approval.clipped && (
          <button type="button" class="link" onClick={() => run(loadInFull)}>
            This was cut short. Load all of it to approve
          </button>
        )}
        {!approval.clipped && !seen.all && (
          <button type="button" class="link" onClick={seen.showRest}>
            You have not seen all of this. Show the rest
          </button>
        )}
      </div>
      <ErrorMessage
        message={
          clickIgnored ? "Nothing was sent: this had only just moved here, or the click was a double one." : error
        }
      />
    </>
  );

  return (
    <section class={`approval ${outcome ? "settled" : ""}`} aria-label={titleOf(approval)}>
      <div class="request" ref={content}>
        <header>
          <Icon name={isQuestion ? "prompt" : "approval"} />
          <h3>{titleOf(approval)}</h3>
          <span class="quiet">
            {runName !== undefined && <a href={runLink(approval.runId)}>{runName}</a>}
            {approval.stepId !== undefined && <span>{approval.stepId}</span>}
            <time title={approval.requestedAt}>{ago(approval.requestedAt)}</time>
            {approval.expiresAt && !outcome && (
              <time title={new Date(approval.expiresAt).toLocaleString()}>
                {deadlineOf({ verb: "expires", until: approval.expiresAt })}
              </time>
            )}
          </span>
        </header>
        <Request approval={approval} whole />
      </div>
      <GivenArguments approval={approval} />
      <footer ref={footer} tabIndex={-1} style={{ minHeight: outcome ? `${controlsHeight.current}px` : "0" }}>
        {!outcome && controls}
        <div aria-live="polite">{outcome && <OutcomeLine outcome={outcome} />}</div>
      </footer>
    </section>
  );
}
