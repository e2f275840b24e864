import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ApiError, eventBatches, get } from "./api.ts";
import { RunRecord } from "./record.ts";

const pollMs = 1500;
const repaintMs = 80;
const changes = new EventTarget();

/** Ends every wait for the next poll. */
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

function errorOf(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  return new ApiError({ code: "UNREACHABLE", message: "The server does not answer.", hint: "Is reins serve running?" });
}

export interface Fetched<Value> {
  value?: Value;
  error?: ApiError;
}

/**
 * Keeps the last value through a failure, and fetches nothing without a `path`.
 * With `onceFor`, it stops at the first success, until that value changes.
 */
export function usePolled<Value>(path: string | undefined, onceFor?: string): Fetched<Value> {
  const [state, setState] = useState<Fetched<Value>>({});
  useEffect(() => {
    if (path === undefined) return;
    const stop = new AbortController();
    const { signal } = stop;
    void (async () => {
      while (!signal.aborted) {
        const next = nextPoll(signal);
        try {
          setState({ value: await get<Value>(path, signal) });
          if (onceFor !== undefined) return;
        } catch (error) {
          if (!signal.aborted) setState(({ value }) => ({ value, error: errorOf(error) }));
        }
        await next;
      }
    })();
    return () => stop.abort();
  }, [path, onceFor]);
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
    const paint = (): void => {
      timer = undefined;
      setState({});
    };
    void (async () => {
      while (!signal.aborted && record.ending?.type !== "run.completed" && record.ending?.type !== "run.cancelled") {
        const next = nextPoll(signal);
        try {
          for await (const batch of eventBatches(id, record.seq, signal)) {
            for (const event of batch) record.add(event);
            if (batch.some(({ type }) => /^(approval|run)\./.test(type))) refresh();
            timer ??= setTimeout(paint, repaintMs);
          }
        } catch (error) {
          if (!signal.aborted) setState({ error: errorOf(error) });
        }
        await next;
      }
    })();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [id, record]);
  return { record, error: state.error };
}

/** Paints again a few times a second while `active`, so that clocks and bars move between events. */
export function useTicks(active: boolean): void {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = active ? setInterval(() => setTick(Date.now()), 250) : undefined;
    return () => clearInterval(timer);
  }, [active]);
}

export interface Action {
  busy: boolean;
  error?: string;
  /** Resolves to whether the work succeeded. */
  run(work: () => Promise<unknown>): Promise<boolean>;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  async function run(work: () => Promise<unknown>): Promise<boolean> {
    setState({ busy: true });
    const error = await work().then(
      () => undefined,
      (thrown) => errorOf(thrown).message,
    );
    setState({ busy: false, error });
    refresh();
    return error === undefined;
  }
  return { ...state, run };
}

/** Keys that act anywhere, except while typing. */
export function useShortcuts(shortcuts: Record<string, () => void>): void {
  const latest = useRef(shortcuts);
  latest.current = shortcuts;
  useEffect(() => {
    const pressed = (event: KeyboardEvent): void => {
      const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
      const act = latest.current[event.key];
      if (!act || typing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    };
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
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
