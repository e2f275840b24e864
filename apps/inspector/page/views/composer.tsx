import type { RunSummary } from "@reins/host";
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { maxAttachedBytes, readAttachment } from "../data/attachments.ts";
import { changeDraft, type Delivery, type Draft, draftChanges, draftOf, sendDraft } from "../data/drafts.ts";
import { bytes, oneLine } from "../data/format.ts";
import { useAction, useRerender, useShortcuts } from "../data/hooks.ts";
import { handOver } from "../data/thread.ts";
import { ErrorMessage } from "../parts/common.tsx";
import { Icon } from "../parts/icon.tsx";
import { chosenIn, PlaceFields } from "../parts/place.tsx";

const maxRows = 8;

interface Props {
  conversationId: string;
  run: RunSummary;
  isLatest: boolean;
  /** With the run that has the message, which is a new one after a follow-up. */
  onSent(runId: string): Promise<void>;
}

function useDraft(conversationId: string): Draft {
  const rerender = useRerender();
  useLayoutEffect(() => {
    draftChanges.addEventListener("change", rerender);
    return () => draftChanges.removeEventListener("change", rerender);
  }, []);
  return draftOf(conversationId);
}

function hintFor({ status, abandoned }: RunSummary, isLatest: boolean): string {
  if (status === "suspended") return "Leave a message for when the run goes on";
  if (status === "running" && !abandoned) return "Steer the run. It reads this at its next turn";
  return isLatest ? "Go on with the conversation" : "Start a branch from this turn";
}

/** Speaks to a live or waiting run, or continues one that has stopped. */
export function Composer({ conversationId, run, isLatest, onSent }: Props): JSX.Element {
  const { text, files, isSending } = useDraft(conversationId);
  const sending = useAction();
  const [fileError, setFileError] = useState<string>();
  const [isConfirming, setConfirming] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  useShortcuts({ m: () => box.current?.focus() });
  const keepButton = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => keepButton.current?.focus(), [isConfirming]);
  useLayoutEffect(() => {
    if (handOver.hadFocus) box.current?.focus();
    handOver.hadFocus = false;
  }, []);

  const isLive = run.status === "running" && !run.abandoned;
  const takesMessages = isLive || run.status === "suspended";
  const isResumable = !isLive && run.status !== "completed" && run.status !== "cancelled";
  const isManifest = run.origin?.question === undefined;
  const isAsking = isConfirming && isResumable;
  const canSend = !isSending && !isAsking && (text.trim() !== "" || files.length > 0);

  function edit(change: Partial<Draft>): void {
    // Other words are another message. What is typed during a request follows that request's words.
    changeDraft(conversationId, draftOf(conversationId).isSending ? change : { ...change, unanswered: undefined });
  }

  function send(route: Delivery["route"]): void {
    const draft = draftOf(conversationId);
    if (draft.isSending || (draft.text.trim() === "" && draft.files.length === 0)) return;
    const options = form.current ? chosenIn(form.current) : {};
    setConfirming(false);
    setFileError(undefined);
    box.current?.focus();
    void sending.run(async () => {
      const runId = await sendDraft(conversationId, { runId: run.id, route, options });
      if (runId !== undefined) await onSent(runId);
    });
  }

  function submit(): void {
    if (isAsking) return;
    if (takesMessages) send("messages");
    else if (isResumable) setConfirming(canSend);
    else send("follow-ups");
  }

  async function attach(chosen: File[]): Promise<void> {
    const refusals: string[] = [];
    for (const file of chosen) {
      const room = draftOf(conversationId).files.reduce((left, { size }) => left - size, maxAttachedBytes);
      try {
        const attachment = await readAttachment(file, room);
        edit({ files: [...draftOf(conversationId).files, attachment] });
      } catch (error) {
        refusals.push(error instanceof Error ? error.message : String(error));
      }
    }
    setFileError(refusals.join("\n") || undefined);
  }

  function onFiles(event: Event, transfer: DataTransfer | null): void {
    if (!transfer?.files.length) return;
    event.preventDefault();
    void attach([...transfer.files]);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") form.current?.parentElement?.querySelector<HTMLElement>(".thread")?.focus();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  }

  return (
    <form
      class="composer"
      aria-label="Write a message"
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
      onDragOver={(event) => event.dataTransfer?.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => onFiles(event, event.dataTransfer)}
    >
      <ErrorMessage message={fileError ?? (sending.error && `${sending.error}\nYour message is still here.`)} />
      {isAsking && (
        <div class="callout is-waiting" role="alert">
          This run can still be resumed. A new turn ends it for good: its approvals lapse, and its waits are dropped.
          <div class="actions">
            <button
              type="button"
              class="button"
              ref={keepButton}
              onClick={() => {
                setConfirming(false);
                box.current?.focus();
              }}
            >
              Keep the run
            </button>
            <button type="button" class="button" onClick={(click) => click.detail < 2 && send("follow-ups")}>
              End it and continue
            </button>
          </div>
        </div>
      )}
      <div class="editor">
        {files.length > 0 && (
          <ul class="actions" aria-label="Attachments">
            {files.map((file, index) => (
              <li key={index} class="chip">
                <span class="label">{oneLine(file.name)}</span>
                <span class="quiet">{bytes(file.size)}</span>
                <button
                  type="button"
                  aria-label={`Remove ${file.name}`}
                  onClick={() => edit({ files: files.filter((each) => each !== file) })}
                >
                  <Icon name="close" />
                </button>
              </li>
            ))}
          </ul>
        )}
        <textarea
          ref={box}
          aria-label="Message"
          placeholder={hintFor(run, isLatest)}
          rows={Math.max(2, text.split("\n", maxRows).length)}
          value={text}
          onInput={(event) => edit({ text: event.currentTarget.value })}
          onKeyDown={onKeyDown}
          onPaste={(event) => event.clipboardData?.getData("text/plain") || onFiles(event, event.clipboardData)}
        />
        <div class="tools">
          <button
            type="button"
            class="plain"
            aria-label="Attach files"
            title="Attach an image, a PDF or a text file"
            onClick={() => picker.current?.click()}
          >
            <Icon name="attach" />
          </button>
          <input
            type="file"
            hidden
            multiple
            ref={picker}
            onChange={({ currentTarget: input }) => {
              void attach([...(input.files ?? [])]);
              input.value = "";
            }}
          />
          {(!takesMessages || isAsking) && isManifest && (
            <label class="quiet">
              Expert <input name="expert" defaultValue="coder" autocomplete="off" />
            </label>
          )}
          {(!takesMessages || isAsking) && <PlaceFields listId="follow-up-runtimes" />}
          <span class="grow" />
          {run.status === "suspended" && (
            <button
              type="button"
              class="button"
              aria-disabled={!canSend}
              onClick={() => canSend && setConfirming(true)}
            >
              Start a new turn
            </button>
          )}
          {/* A click leaves the focus in the box, for the next words. */}
          <button
            type="submit"
            class="button primary"
            aria-disabled={!canSend}
            onMouseDown={(event) => event.preventDefault()}
          >
            {takesMessages ? "Send" : "Continue"}
          </button>
        </div>
      </div>
    </form>
  );
}
