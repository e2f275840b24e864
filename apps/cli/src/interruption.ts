import { exitCodes } from "./errors.ts";

/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm or the launcher. */
const echoWithinMs = 500;

/**
 * Takes over Ctrl-C, SIGTERM and SIGHUP. The first aborts the signal, so that the command can stop well. A second
 * Ctrl-C or SIGTERM exits.
 */
export function catchInterruption(): AbortSignal {
  const interruption = new AbortController();
  let firstAt: number | undefined;
  function onSignal(): void {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > echoWithinMs) process.exit(exitCodes.stopped);
    interruption.abort();
  }
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  // A closing terminal and its shell each send one, and neither means that someone is impatient.
  process.on("SIGHUP", () => interruption.abort());
  return interruption.signal;
}
