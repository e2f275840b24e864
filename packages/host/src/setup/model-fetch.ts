import { ReinsError } from "@reins/core";
import { httpFetch } from "@reins/http-kit";

/**
 * The `fetch` for a model provider. `httpFetch` reports a proxy or certificate error as the cause of a `TypeError`.
 * This unwraps the cause, so that its hint reaches the user and the request is retried only if that may help.
 */
export function modelFetch(provider: string): typeof fetch {
  return async (input, init) => {
    try {
      return await httpFetch(input, init);
    } catch (error) {
      const cause = error instanceof TypeError ? error.cause : undefined;
      if (!ReinsError.is(cause)) throw error;
      throw new ReinsError("MODEL_UNAVAILABLE", `The provider ${provider} could not be reached: ${cause.message}.`, {
        hint: cause.hint,
        retry: cause.retry,
      });
    }
  };
}
