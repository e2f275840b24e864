import type { RunEvent } from "@reins/core";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Clipped, get, runPath } from "../data/api.ts";
import { useAction } from "../data/hooks.ts";
import { ErrorMessage } from "./common.tsx";

interface Props<Event> {
  event: Clipped<Event>;
  /** Loads the rest unasked. */
  eager?: boolean;
  children(event: Event): ComponentChildren;
}

/** Renders an event with `children`. If the server cut its large values, adds a button that loads them in full. */
export function FullEvent<Event extends RunEvent>({ event, eager, children }: Props<Event>): JSX.Element {
  const [fetched, setFetched] = useState<Event>();
  const { busy, error, run } = useAction();
  const whole = fetched?.seq === event.seq ? fetched : undefined;
  const load = async (): Promise<void> => setFetched(await get<Event>(runPath(event.runId, "events", event.seq ?? 0)));
  useEffect(() => {
    if (eager && event.clipped) void run(load);
  }, [event.seq]);
  return (
    <>
      {children(whole ?? event)}
      {event.clipped && !whole && (!eager || error) && (
        <button type="button" class="link" disabled={busy} onClick={() => run(load)}>
          This was cut short. Load all of it
        </button>
      )}
      <ErrorMessage message={error} />
    </>
  );
}
