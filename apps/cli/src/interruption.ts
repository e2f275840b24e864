import { exitCodes } from "./errors.ts";

/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm or the launcher. */
const echoWithinMs = 500;

/** Takes over Ctrl-C and SIGTERM. The first aborts the signal, so that the command can stop well; a second exits. */
export function catchInterruption(): AbortSignal {
  const interruption = new AbortController();
  let firstAt: number | undefined;
  function onSignal(): void {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > echoWithinMs) process.exit(exitCodes.stopped);
    interruption.abort();
  }
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  return interruption.signal;
}
