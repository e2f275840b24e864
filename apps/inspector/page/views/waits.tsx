// A run's timers and waits for signals.
import type { ErrorInfo, Wait } from "@reins/core";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { ApiError, post, runPath } from "../data/api.ts";
import { oneLine, plural } from "../data/format.ts";
import { useAction } from "../data/hooks.ts";
import { awaitedOfWait, deadlineOf } from "../data/waiting.ts";
import { ErrorMessage } from "../parts/common.tsx";
import { Icon } from "../parts/icon.tsx";

const maxWaits = 20;

function refuseIfNotJson(text: string): void {
  try {
    JSON.parse(text);
  } catch (error) {
    const message = `The data is not JSON: ${(error as Error).message}.`;
    throw new ApiError({ code: "INVALID_INPUT", message, hint: "Names and text need double quotes." });
  }
}

function SignalForm({ runId, name }: { runId: string; name: string }): JSX.Element {
  const [text, setText] = useState("");
  const [sent, setSent] = useState<{ duplicate: boolean; resumeError?: ErrorInfo }>();
  const { busy, error, run } = useAction();
  const isSending = useRef(false);
  // One id for as long as this wait is shown, so that a second click or a retry is not kept for a later wait.
  const id = useRef(crypto.randomUUID());

  async function send(): Promise<void> {
    // As it was typed: parsing would round a long number.
    const data = text.trim() || "null";
    refuseIfNotJson(data);
    isSending.current = true;
    try {
      setSent(await post(`${runPath(runId, "signals", name)}?id=${id.current}`, data));
    } finally {
      isSending.current = false;
    }
  }
  if (sent) {
    return (
      <>
        <output class="callout is-completed">
          {sent.duplicate ? "The first try had arrived, and its data stands." : "The signal was sent."}
        </output>
        <ErrorMessage message={sent.resumeError && `The run could not be resumed. ${sent.resumeError.message}`} />
      </>
    );
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!isSending.current) void run(send);
      }}
    >
      <textarea
        aria-label={`Data of ${name}`}
        placeholder="Its data as JSON, if it has any"
        rows={2}
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <ErrorMessage message={error} />
      {/* The second click of two may land on the form of the next wait. */}
      <button
        type="submit"
        class="button"
        aria-disabled={busy}
        onClick={(click) => click.detail > 1 && click.preventDefault()}
      >
        Send the signal
      </button>
    </form>
  );
}

export function Waits({ runId, waits }: { runId: string; waits: Wait[] }): JSX.Element {
  return (
    <>
      {waits.slice(0, maxWaits).map((wait) => {
        const awaited = awaitedOfWait(wait);
        // Signals of one name are taken in order, so only the first wait for it can be answered.
        const isNext = waits.find(({ signal }) => signal === wait.signal) === wait;
        return (
          <section key={wait.id} class="wait" aria-label={awaited.what}>
            <header>
              <Icon name={wait.signal === undefined ? "clock" : "signal"} />
              <h3>{awaited.what}</h3>
              {wait.stepId !== undefined && <span class="quiet label">{oneLine(wait.stepId)}</span>}
            </header>
            <p class="quiet">
              {wait.until ? `${new Date(wait.until).toLocaleString()} · ${deadlineOf(awaited)}` : "It has no timeout."}
            </p>
            {wait.signal !== undefined && isNext && <SignalForm runId={runId} name={wait.signal} />}
          </section>
        );
      })}
      {waits.length > maxWaits && <p class="quiet">And {plural(waits.length - maxWaits, "more wait")}.</p>}
    </>
  );
}
