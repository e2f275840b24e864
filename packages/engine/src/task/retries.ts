import { ReinsError } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { errorInfo, Halt } from "../context/halt.ts";
import { backoff, sleep } from "../context/timing.ts";
import { noteUnreportedUsage } from "./accounting.ts";

/** Suspends the run, unless the task can fall back. */
export class LongRateLimit extends Halt {
  readonly summary: string;
  readonly endsAt: number;
  /** That of the task whose model it is. */
  readonly depth: number;

  constructor(model: string, endsAt: number, depth: number) {
    const until = new Date(endsAt).toISOString();
    const summary = `${model} takes no more requests until ${until}.`;
    super({ type: "suspended", suspension: { reason: "rate-limit", message: `${summary} Resume after that.`, until } });
    this.summary = summary;
    this.endsAt = endsAt;
    this.depth = depth;
  }
}

/**
 * Tries again while a model's failure may pass, waiting as long as it asks. A very long wait suspends the run. Only
 * failures in a row count, so a `call` that spans many replies gives their number as its `progress`.
 */
export async function withModelRetries<Value>(
  frame: Frame,
  model: string,
  call: () => Promise<Value>,
  progress = (): number => 0,
): Promise<Value> {
  const { run, scope, signal } = frame;
  const { modelRetries, maxRetryAfterMs } = run.services.limits;
  for (let attempt = 1; ; attempt++) {
    const reached = progress();
    try {
      return await call();
    } catch (error) {
      noteUnreportedUsage(frame, error);
      signal.throwIfAborted();
      if (!ReinsError.is(error) || !error.retry) throw error;
      if (progress() > reached) attempt = 1;
      const { afterMs } = error.retry;
      if (afterMs !== undefined && afterMs > maxRetryAfterMs) {
        throw new LongRateLimit(model, Math.min(run.services.clock.now() + afterMs, 8.64e15), frame.depth);
      }
      if (attempt > modelRetries) {
        const hint = error.hint ?? "Resume the run when the provider is back.";
        const tries = attempt === 1 ? "1 try" : `${attempt} tries`;
        throw new ReinsError(error.code, `${error.message} (${tries})`, { hint, cause: error });
      }
      // Jitter keeps the steps that failed together from returning together.
      const delayMs = Math.ceil(afterMs ?? backoff(400, attempt) * (0.75 + Math.random() / 2));
      scope.note({
        type: "model.retrying",
        model,
        attempt: attempt + 1,
        delayMs,
        error: errorInfo(error, "MODEL_FAILED"),
      });
      await sleep(delayMs, signal);
    }
  }
}
