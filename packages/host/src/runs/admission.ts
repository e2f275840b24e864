// Bounds the attempts that work at once in one host. The others wait their turn.
import { AsyncLocalStorage } from "node:async_hooks";
import { type AdmissionRequest, type Admit, unlessAborted } from "@reins/engine";

export const defaultMaxActiveRuns = 2000;

export function createAdmission(maxActive = defaultMaxActiveRuns): Admit {
  /** Each in the order of arrival. Calling a member gives it the place. */
  const begun = new Set<() => void>();
  const fresh = new Set<() => void>();
  /** Set for all that an attempt calls, such as an Action. */
  const caller = new AsyncLocalStorage<{ isAtWork: boolean }>();
  let active = 0;

  function leave(): void {
    active--;
    while (active < maxActive) {
      const line = begun.size > 0 ? begun : fresh;
      const [next] = line;
      if (!next) return;
      line.delete(next);
      active++;
      next();
    }
  }

  async function waitInLine({ signal, hasBegun, onQueued }: AdmissionRequest): Promise<void> {
    const line = hasBegun ? begun : fresh;
    const turn = Promise.withResolvers<void>();
    line.add(turn.resolve);
    try {
      const onAdmitted = onQueued();
      await unlessAborted(signal, turn.promise);
      await onAdmitted();
    } catch (error) {
      const hasPlace = !line.delete(turn.resolve);
      if (hasPlace) leave();
      throw error;
    }
  }

  return async (request, work) => {
    // A run that another's Action starts and waits for would wait for ever, if such Actions held every place.
    if (active < maxActive || caller.getStore()?.isAtWork) active++;
    else await waitInLine(request);

    const attempt = { isAtWork: true };
    try {
      // Following calls slows every promise on Node 22. It is enough that those in the last half of the places can end.
      return await (active > maxActive / 2 ? caller.run(attempt, work) : work());
    } finally {
      attempt.isAtWork = false;
      leave();
    }
  };
}
