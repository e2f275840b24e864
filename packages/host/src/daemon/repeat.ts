import { backoffMs } from "./backoff.ts";

/** A store that was away is soon tried again. */
const longestPauseMs = 15_000;

export interface Repeating {
  /** Ends the pause between two turns. */
  hurry(): void;
  /** Resolves after the signal has aborted, when the last turn is over. */
  done: Promise<void>;
}

/** Takes turns until the signal aborts. A turn that gives true is followed at once, and one that fails, later. */
export function repeat(
  turn: () => Promise<unknown>,
  pollMs: number,
  signal: AbortSignal,
  onError: (error: unknown) => void,
): Repeating {
  let pause = Promise.withResolvers<void>();
  const hurry = (): void => pause.resolve();
  signal.addEventListener("abort", hurry, { once: true });

  async function loop(): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      pause = Promise.withResolvers<void>();
      let pauseMs: number;
      try {
        pauseMs = (await turn()) === true ? 0 : pollMs;
        failures = 0;
      } catch (error) {
        onError(error);
        pauseMs = Math.min(backoffMs(++failures), longestPauseMs);
      }
      const timer = setTimeout(hurry, pauseMs);
      await pause.promise;
      clearTimeout(timer);
    }
  }
  return { hurry, done: loop() };
}
