// Hooks that stop a person from approving what they have not seen, or what has just moved under their pointer.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Range, without } from "./ranges.ts";

const checkEveryMs = 150;
/** Longer than it takes to notice a change, and to hold back a click that was meant for something else. */
const steadyAfterMs = 1000;
/** Scroll positions are rounded. */
const tolerancePx = 2;

/** Calls `check` now, and whenever something may have moved. Returns a function that stops this. */
function watchLayout(check: () => void): () => void {
  check();
  const timer = setInterval(check, checkEveryMs);
  addEventListener("scroll", check, { capture: true, passive: true });
  return () => {
    clearInterval(timer);
    removeEventListener("scroll", check, { capture: true });
  };
}

function clippingAncestors(element: HTMLElement): HTMLElement[] {
  const found: HTMLElement[] = [];
  for (let ancestor = element.parentElement; ancestor; ancestor = ancestor.parentElement) {
    if (getComputedStyle(ancestor).overflowY !== "visible") found.push(ancestor);
  }
  return found;
}

/** The visible part of an element, where 0 is its top and 1 its bottom. */
function partOnScreen(element: HTMLElement): Range {
  const box = element.getBoundingClientRect();
  const frames = clippingAncestors(element).map((ancestor) => ancestor.getBoundingClientRect());
  const top = Math.max(0, ...frames.map((frame) => frame.top));
  const bottom = Math.min(innerHeight, ...frames.map((frame) => frame.bottom));
  return { from: (top - tolerancePx - box.top) / box.height, to: (bottom + tolerancePx - box.top) / box.height };
}

export interface Seen {
  all: boolean;
  /** Scrolls to the first part that has not been on the screen. */
  showRest(): void;
}

/** Whether every part of an element has been on the screen. It starts again when `content` changes. */
export function useSeen(ref: RefObject<HTMLElement>, content: unknown): Seen {
  const unseen = useRef<Range[]>([]);
  const [seenContent, setSeenContent] = useState<unknown>();
  const all = seenContent === content;

  useLayoutEffect(() => {
    const element = ref.current;
    if (!element || all) return;
    unseen.current = [{ from: 0, to: 1 }];
    return watchLayout(() => {
      if (document.hidden || element.offsetHeight === 0) return;
      unseen.current = without(unseen.current, partOnScreen(element));
      if (unseen.current.length === 0) setSeenContent(content);
    });
  }, [content, all]);

  function showRest(): void {
    const element = ref.current;
    const [first] = unseen.current;
    if (!element || !first) return;
    // A negative margin moves the edge that is scrolled to down into the element. Two lines stay for context.
    element.style.scrollMarginTop = `${40 - first.from * element.offsetHeight}px`;
    element.scrollIntoView({ block: "start" });
  }
  return { all, showRest };
}

/** The distance from the top of the page, which scrolling does not change. */
function layoutTop(element: HTMLElement): number {
  const parent = element.offsetParent;
  return element.offsetTop + (parent instanceof HTMLElement ? layoutTop(parent) : 0);
}

export interface Steadiness {
  steady: boolean;
  /** Measures again. A click can come between a move and the next regular check. */
  isSteadyNow(): boolean;
}

/** Whether an element has stayed in one place for a while. An element that `isNew` counts as having just moved. */
export function useSteadiness(ref: RefObject<HTMLElement>, isNew: boolean): Steadiness {
  const last = useRef<{ top?: number; movedAt: number }>({ movedAt: isNew ? performance.now() : -Infinity });
  const [steady, setSteady] = useState(!isNew);

  function isSteadyNow(): boolean {
    if (!ref.current) return false;
    const top = layoutTop(ref.current);
    const moved = Math.abs(top - (last.current.top ?? top)) > tolerancePx;
    last.current = { top, movedAt: moved ? performance.now() : last.current.movedAt };
    const isSteady = performance.now() - last.current.movedAt >= steadyAfterMs;
    setSteady(isSteady);
    return isSteady;
  }
  useLayoutEffect(() => watchLayout(isSteadyNow), []);
  return { steady, isSteadyNow };
}
