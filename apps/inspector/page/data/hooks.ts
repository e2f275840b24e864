import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ApiError, eventBatches, get } from "./api.ts";
import { RunRecord } from "./record.ts";

const pollMs = 1500;
const repaintMs = 80;
const changes = new EventTarget();

/** Makes everything that polls the server ask again now. */
export function refresh(): void {
  changes.dispatchEvent(new Event("change"));
}

function nextPoll(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const due = AbortSignal.any([signal, AbortSignal.timeout(document.hidden ? 4 * pollMs : pollMs)]);
    const wake = (): void => resolve();
    due.addEventListener("abort", wake);
    changes.addEventListener("change", wake, { signal: due });
  });
}

function toApiError(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  return new ApiError({ code: "UNREACHABLE", message: "The server does not answer.", hint: "Is reins serve running?" });
}

export interface Fetched<Value> {
  value?: Value;
  error?: ApiError;
}

/**
 * Polls a path of the API, or nothing if `path` is absent. After a failure, the last value stays beside the error.
 * With `cacheKey`, polling stops at the first success, and starts again when that key changes.
 */
export function usePolled<Value>(path: string | undefined, cacheKey?: string): Fetched<Value> {
  const [state, setState] = useState<Fetched<Value>>({});
  useEffect(() => {
    if (path === undefined) return;
    const stop = new AbortController();
    const { signal } = stop;
    const poll = async (): Promise<void> => {
      while (!signal.aborted) {
        const next = nextPoll(signal);
        try {
          setState({ value: await get<Value>(path, signal) });
          if (cacheKey !== undefined) return;
        } catch (error) {
          if (!signal.aborted) setState(({ value }) => ({ value, error: toApiError(error) }));
        }
        await next;
      }
    };
    void poll();
    return () => stop.abort();
  }, [path, cacheKey]);
  return state;
}

/** Follows a run, across attempts and lost connections. The record changes in place. */
export function useRunRecord(id: string): { record: RunRecord; error?: ApiError } {
  const record = useMemo(() => new RunRecord(), [id]);
  const [state, setState] = useState<{ error?: ApiError }>({});
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const repaint = (): void => {
      timer = undefined;
      setState({});
    };
    // A run that has failed or is suspended can still be resumed.
    const isOver = (): boolean => record.ending?.type === "run.completed" || record.ending?.type === "run.cancelled";
    const follow = async (): Promise<void> => {
      while (!signal.aborted && !isOver()) {
        const next = nextPoll(signal);
        try {
          for await (const batch of eventBatches(id, record.seq, { signal })) {
            for (const event of batch) record.add(event);
            if (batch.some(({ type }) => /^(approval|run|message|wait)\./.test(type))) refresh();
            timer ??= setTimeout(repaint, repaintMs);
          }
        } catch (error) {
          if (!signal.aborted) setState({ error: toApiError(error) });
        }
        await next;
      }
    };
    void follow();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [id, record]);
  return { record, error: state.error };
}

/** Returns a function that renders the component again, for state that changes in place. */
export function useRerender(): () => void {
  const [, setVersion] = useState({});
  return () => setVersion({});
}

/** Renders again a few times a second while `active`, so that clocks and bars move between events. */
export function useTicks(active: boolean): void {
  const rerender = useRerender();
  useEffect(() => {
    const timer = active ? setInterval(rerender, 250) : undefined;
    return () => clearInterval(timer);
  }, [active]);
}

export interface Action {
  busy: boolean;
  error?: string;
  /** Resolves to whether the work succeeded. */
  run(work: () => Promise<unknown>): Promise<boolean>;
}

/** The state of a request that the user starts, such as by a button. Everything polled is refreshed after it. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  async function run(work: () => Promise<unknown>): Promise<boolean> {
    setState({ busy: true });
    const error = await work().then(
      () => undefined,
      (thrown) => toApiError(thrown).message,
    );
    setState({ busy: false, error });
    refresh();
    return error === undefined;
  }
  return { ...state, run };
}

/** Keyboard shortcuts, by key. They work anywhere on the page, except while the user is typing. */
export function useShortcuts(shortcuts: Record<string, () => void>): void {
  const latest = useRef(shortcuts);
  latest.current = shortcuts;
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const typing = event.target instanceof Element && event.target.closest("input, textarea, select, .composer");
      const action = latest.current[event.key];
      if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}

export interface Viewport {
  ref: RefObject<HTMLDivElement>;
  top: number;
  width: number;
  height: number;
}

/** The part of a scrolling element that is in view. */
export function useViewport(): Viewport {
  const ref = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, width: innerWidth / 2, height: innerHeight });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = (): void =>
      setView({ top: element.scrollTop, width: element.offsetWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    return () => observer.disconnect();
  }, []);
  return { ref, ...view };
}
