import type { Frame } from "../context/frame.ts";
import { Halt, isSuspension, mostUrgent, notStarted } from "../context/halt.ts";

/**
 * Runs `count` passes, `width` at a time. While one waits for a person, a signal or a timer, the next starts. After a failure, no later
 * pass starts a step.
 */
export async function runConcurrently<Pass>(
  frame: Frame,
  count: number,
  width: number,
  start: (index: number, earlierStepFailed: () => boolean) => Promise<Pass>,
): Promise<Pass[]> {
  const passes: Pass[] = [];
  const stops: { index: number; error: unknown }[] = [];
  let next = 0;
  let end = count;
  let firstFailure = Infinity;
  const work = async (): Promise<void> => {
    while (next < end) {
      const index = next++;
      try {
        passes[index] = await start(index, () => firstFailure < index || frame.earlierStepFailed());
      } catch (error) {
        stops.push({ index, error });
        if (!isSuspension(error)) firstFailure = Math.min(firstFailure, index);
        if (!waitsAlone(error)) end = 0;
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(width, count) }, work));
  if (stops.length > 0) throw mostUrgent(stops.sort((a, b) => a.index - b.index).map(({ error }) => error));
  return passes;
}

/** Only such a wait lets later passes start. Any other cause, such as a spent budget, would stop them too. */
function waitsAlone(error: unknown): boolean {
  if (error === notStarted || !(error instanceof Halt) || error.cause.type !== "suspended") return false;
  return ["approval", "input", "in-doubt", "timer", "signal"].includes(error.cause.suspension.reason);
}
