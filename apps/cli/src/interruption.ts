import { exitCodes } from "./errors.ts";

/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm or the launcher. */
const duplicateSignalMs = 500;

/**
 * Takes over Ctrl-C, SIGTERM and SIGHUP. The first aborts the returned signal, so that the command can stop cleanly.
 * A second Ctrl-C or SIGTERM exits at once.
 */
export function catchInterruption(): AbortSignal {
  const interruption = new AbortController();
  let firstSignalAt: number | undefined;

  function onSignal(): void {
    firstSignalAt ??= performance.now();
    if (performance.now() - firstSignalAt > duplicateSignalMs) process.exit(exitCodes.stopped);
    interruption.abort();
  }

  process.on("SIGINT", onSignal);
  process.on("SIGTERM", onSignal);
  // A closing terminal and its shell each send a SIGHUP, so a second one does not mean "exit now".
  process.on("SIGHUP", () => interruption.abort());
  return interruption.signal;
}

/** Calls back once the command is interrupted, which it may be already. */
export function onInterruption(interruption: AbortSignal, stop: () => void): void {
  if (interruption.aborted) stop();
  else interruption.addEventListener("abort", stop);
}
