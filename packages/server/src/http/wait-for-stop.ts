import type { AutoResumer } from "./auto-resumer.ts";

const afterEveryEvent = 2 ** 31 - 1;

/** Resolves when the run has stopped, after `seconds`, or when the client has left. */
export async function waitForStop(
  resumer: AutoResumer,
  id: string,
  seconds: number,
  clientLeft: AbortSignal,
): Promise<void> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), seconds * 1000);
  const signal = AbortSignal.any([clientLeft, timeout.signal]);
  try {
    // The events end when the run stops. None of them is needed, so none is read.
    for await (const _ of resumer.follow(id, { after: afterEveryEvent, signal })) {
      if (signal.aborted) break;
    }
  } finally {
    clearTimeout(timer);
  }
}
