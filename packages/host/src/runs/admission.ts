// Bounds the attempts that work at once in one host. The others wait their turn.
import { AsyncLocalStorage } from "node:async_hooks";
import { type AdmissionRequest, type Admit, unlessAborted } from "@reins/engine";

export const defaultMaxActiveRuns = 2000;
/** Following calls slows every promise on Node 22, so it is done only for the attempts in this many last slots. */
const followedSlots = 1000;

export interface Admission {
  admit: Admit;
  /** Whether the call comes from an attempt at work, such as its Action. Not known of one that began with many slots free. */
  isCalledFromWork(): boolean;
}

export function createAdmission(maxActive = defaultMaxActiveRuns): Admission {
  /** Each in the order of arrival. Calling a member gives it the slot. */
  const begun = new Set<() => void>();
  const fresh = new Set<() => void>();
  /** Set for all that an attempt calls, such as an Action. */
  const caller = new AsyncLocalStorage<{ isAtWork: boolean }>();
  const isCalledFromWork = (): boolean => caller.getStore()?.isAtWork === true;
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
      const hasSlot = !line.delete(turn.resolve);
      if (hasSlot) leave();
      throw error;
    }
  }

  const admit: Admit = async (request, work) => {
    // A run that another's Action starts and waits for would wait for ever, if such Actions held every slot.
    if (active < maxActive || isCalledFromWork()) active++;
    else await waitInLine(request);

    const attempt = { isAtWork: true };
    try {
      return await (active > maxActive - followedSlots ? caller.run(attempt, work) : work());
    } finally {
      attempt.isAtWork = false;
      leave();
    }
  };

  return { admit, isCalledFromWork };
}
