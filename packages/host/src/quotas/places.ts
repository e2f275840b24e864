// Admits a run under `concurrentRuns`.
import type { Applied, QuotaContext } from "./context.ts";
import { type Counter, type HolderId, placeLimitOf, placesTaken, takePlace } from "./counter.ts";
import { hasMissedTurn, inOrder, listWaiters, noteTurn, type Waiter } from "./line.ts";
import { noPlaceMessage } from "./messages.ts";
import { holdsAnything, reclaim } from "./reclaim.ts";
import { wakeLine } from "./wake.ts";

/** Takes a place in one counter, or says why the run has to wait. */
export async function admit(
  context: QuotaContext,
  { subject, quotas }: Applied,
  id: HolderId,
  run: Pick<Waiter, "runId" | "createdAt" | "principal">,
): Promise<string | undefined> {
  const { store, clock, counters } = context;
  const limit = placeLimitOf(quotas);
  const waiters = (await listWaiters(store, { subject })).filter(({ needs }) => needs === "place");
  const inLine = waiters.filter((waiter) => !hasMissedTurn(waiter, clock.now()));
  const isWoken = inLine.some(({ runId, wokenAt }) => runId === run.runId && wokenAt !== undefined);
  const others = inLine.filter(({ runId }) => runId !== run.runId);
  const promised = others.filter(({ wokenAt }) => wokenAt !== undefined);
  const asleep = others.filter(({ wokenAt }) => wokenAt === undefined);

  /** Gives the counter if it has no place. */
  function tryToEnter(counter: Counter): Counter | undefined {
    const stillToCome = promised.filter(({ runId }) => !counter.holders.some((holder) => holder.runId === runId));
    const ahead = isWoken ? 0 : stillToCome.length + inOrder([...asleep, run], counter).indexOf(run);
    counter.quotas = quotas;
    if (!takePlace(counter, id, limit, ahead)) return counter;
    noteTurn(counter, id.tenant);
    return undefined;
  }

  let refusing = await counters.update(subject, tryToEnter);
  if (!refusing) return undefined;
  const reclaimed = await reclaim(context, refusing, refusing.holders.filter(holdsAnything));
  if (reclaimed !== refusing) refusing = await counters.update(subject, tryToEnter);
  if (!refusing) return undefined;

  const isFull = placesTaken(refusing) >= limit;
  // Their time to come starts now, so runs that nobody resumes do not block the line for ever.
  if (!isFull) await wakeLine(context, refusing, others);
  return noPlaceMessage(subject, limit, isFull);
}
