import { type ContinueContext, ReinsError, type TaskResult } from "@reins/core";
import { environmentKey } from "./check.ts";
import type { Account, Harness } from "./harness.ts";

/** How long a refused login is skipped. After that it is tried again, since the user may have renewed it. */
const refusalMemoryMs = 10 * 60_000;

type Start = (account: Account, context: ContinueContext) => Promise<TaskResult>;

/** Gives a function that starts a harness with its account, and with the environment's key if a login is refused. */
export function keyFallback(
  harness: Harness,
): (account: Account, context: ContinueContext, start: Start) => Promise<TaskResult> {
  let refusedAt = -Infinity;
  return async (account, context, start) => {
    const key = account.payer === "login" ? environmentKey(harness) : undefined;
    if (!key) return start(account, context);
    const notice = `${harness.title}'s login was refused, so the key in ${key.variable} pays instead. ${harness.loginHint} to use the login again.`;

    if (Date.now() - refusedAt > refusalMemoryMs) {
      let hasReplied = false;
      const replied: ContinueContext["replied"] = (reply) => {
        hasReplied = true;
        return context.replied(reply);
      };
      try {
        return await start(account, { ...context, replied });
      } catch (error) {
        if (!ReinsError.is(error) || error.code !== "MODEL_AUTH" || context.signal.aborted) throw error;
        refusedAt = Date.now();
        // A new start needs the transcript of this one, which only the engine has. So the engine is asked to retry.
        if (hasReplied) throw new ReinsError(error.code, error.message, { hint: error.hint, retry: {} });
      }
    }
    context.notice("warning", notice);
    return start(key.account, context);
  };
}
