import type { Conversation as Outline } from "@reins/host";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { oneLine, plural } from "../data/format.ts";
import { useAction, usePolled } from "../data/hooks.ts";
import { runLink } from "../data/links.ts";
import { replaceRoute } from "../data/route.ts";
import { handOver, keptRecords, loadRecords, loadThread, outlinePath, turnsPerPage } from "../data/thread.ts";
import { Empty, ErrorMessage } from "../parts/common.tsx";
import { Composer } from "./composer.tsx";
import { Turn } from "./turn.tsx";
import type { ViewProps } from "./view.ts";

const nearEnd = 40;

function distanceFromEnd(area: HTMLElement): number {
  return area.scrollHeight - area.scrollTop - area.clientHeight;
}

function Thread({ id, record, now, outline }: ViewProps & { outline: Outline }): JSX.Element {
  const { runs, latest } = outline;
  const [earlier, setEarlier] = useState(() => keptRecords(runs.slice(-turnsPerPage, -1)));
  const loading = useAction();
  const scroller = useRef<HTMLElement>(null);
  /** The distance from the end that is kept as the thread grows. Absent while the reader is further up. */
  const fromEnd = useRef<number | undefined>(0);

  const shownCount = runs.length - 1 - runs.slice(0, -1).findLastIndex((run) => !earlier.has(run.id));
  const hiddenCount = runs.length - shownCount;
  function showEarlier(howMany: number): Promise<boolean> {
    return loading.run(async () => {
      const loaded = await loadRecords(runs.slice(Math.max(0, hiddenCount - howMany), hiddenCount));
      const area = scroller.current;
      if (area && fromEnd.current !== 0) fromEnd.current = distanceFromEnd(area);
      setEarlier((known) => new Map([...known, ...loaded]));
    });
  }
  useEffect(() => {
    if (hiddenCount > 0 && shownCount < turnsPerPage) void showEarlier(turnsPerPage - shownCount);
  }, []);

  function keepPlace(): void {
    const area = scroller.current;
    if (!area) return;
    if (fromEnd.current === undefined) {
      if (distanceFromEnd(area) < nearEnd) fromEnd.current = 0;
      return;
    }
    area.scrollTop = area.scrollHeight - area.clientHeight - fromEnd.current;
    if (fromEnd.current > 0) fromEnd.current = undefined;
  }
  useLayoutEffect(keepPlace, [earlier]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(keepPlace);
    for (const element of [scroller.current, scroller.current?.firstElementChild]) element && observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const lastTop = useRef(0);
  function onScroll({ currentTarget: area }: { currentTarget: HTMLElement }): void {
    // The thread may have grown since it was last scrolled to its end, so only a move upwards lets go of that.
    if (distanceFromEnd(area) < nearEnd) fromEnd.current = 0;
    else if (area.scrollTop < lastTop.current) fromEnd.current = undefined;
    lastTop.current = area.scrollTop;
  }

  /** What the reader unfolds must stay where it is. */
  function onUnfold({ target }: Event): void {
    if (target instanceof Element && target.closest("summary, .more")) fromEnd.current = undefined;
  }

  async function goOnTo(runId: string): Promise<void> {
    // Without it, the next view loads by itself.
    const next = await loadThread(runId).catch(() => undefined);
    if (!scroller.current?.isConnected) return;
    handOver.outline = next;
    handOver.hadFocus = Boolean(document.activeElement?.closest(".composer"));
    replaceRoute(runLink(runId, "conversation"));
  }
  // A reader who is at the end of the newest run follows the conversation when it goes on, wherever that is done.
  const wasLatest = useRef(latest === id);
  useEffect(() => {
    if (latest !== id && wasLatest.current && fromEnd.current === 0) void goOnTo(latest);
  }, [latest]);

  const last = runs.at(-1);
  return (
    <>
      {runs.length > turnsPerPage && (
        <nav class="turns" aria-label="Turns">
          <select
            aria-label="Go to a turn"
            value={id}
            onChange={(event) => location.assign(runLink(event.currentTarget.value, "conversation"))}
          >
            {runs.map((run, index) => (
              <option key={run.id} value={run.id}>
                {`${index + 1}. ${oneLine(run.origin?.question ?? run.name)}`}
              </option>
            ))}
          </select>
        </nav>
      )}
      <section
        class="thread"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
        tabIndex={0}
        ref={scroller}
        onScroll={onScroll}
        onClickCapture={onUnfold}
      >
        <div>
          {hiddenCount > 0 && (
            <button type="button" class="button" onClick={() => loading.busy || showEarlier(turnsPerPage)}>
              Show more of the {plural(hiddenCount, "earlier turn")}
            </button>
          )}
          <ErrorMessage message={loading.error} />
          {runs.slice(hiddenCount).map((run) => {
            const own = earlier.get(run.id) ?? record;
            return <Turn key={run.id} run={run} record={own} now={own === record ? now : own.clock} />;
          })}
          {latest !== id && (
            <p class="callout is-running">
              The conversation goes on after this turn.{" "}
              <a class="link" href={runLink(latest, "conversation")}>
                Go to its newest
              </a>
            </p>
          )}
        </div>
      </section>
      {last && (
        <Composer
          conversationId={outline.id}
          run={last}
          isLatest={latest === id}
          onSent={async (runId) => {
            fromEnd.current = 0;
            keepPlace();
            if (runId !== id) await goOnTo(runId);
          }}
        />
      )}
    </>
  );
}

/** The run and those that it continues as one thread, with a box to go on in. */
export function Conversation(props: ViewProps): JSX.Element {
  const { id, record } = props;
  const [handed] = useState(handOver.outline?.runs.at(-1)?.id === id ? handOver.outline : undefined);
  useEffect(() => {
    handOver.outline = undefined;
  }, []);
  const { value: outline = handed, error } = usePolled<Outline>(outlinePath(id));
  if (!outline) return <ErrorMessage message={error?.message} />;

  if (outline.runs.at(-1)?.origin?.question === undefined && !record.hasTask) {
    return <Empty icon="prompt" title="No model has been spoken to in this run" />;
  }
  return <Thread {...props} outline={outline} />;
}
