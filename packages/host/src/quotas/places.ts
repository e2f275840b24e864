// Admits a run under `concurrentRuns`.
import type { Applied, QuotaContext } from "./context.ts";
import { type HolderId, placeLimitOf, placesTaken, takePlace } from "./counter.ts";
import { getWaiter, hasMissedTurn, inOrder, listWaiters, noteTurn, type Waiter } from "./line.ts";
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
  const stored = await counters.get(subject);
  // Its own earlier attempt may be among those that have crashed.
  const counter = await reclaim(
    context,
    stored,
    placesTaken(stored) >= limit ? stored.holders.filter(holdsAnything) : [],
  );
  if (placesTaken(counter) >= limit) return noPlaceMessage(subject, limit, true);

  // The line may be long, so it is read only by a run that could otherwise pass those in it.
  const own = await getWaiter(store, subject, run.runId);
  const isWoken = own?.needs === "place" && own.wokenAt !== undefined && !hasMissedTurn(own, clock.now());
  const others = (isWoken ? [] : await listWaiters(store, { subject })).filter(
    (waiter) => waiter.needs === "place" && waiter.runId !== run.runId && !hasMissedTurn(waiter, clock.now()),
  );
  const promised = others.filter(({ wokenAt }) => wokenAt !== undefined);
  const asleep = others.filter(({ wokenAt }) => wokenAt === undefined);

  const refusing = await counters.update(subject, (latest) => {
    const stillToCome = promised.filter(({ runId }) => !latest.holders.some((holder) => holder.runId === runId));
    const ahead = stillToCome.length + inOrder([...asleep, run], latest).indexOf(run);
    latest.quotas = quotas;
    if (!takePlace(latest, id, limit, ahead)) return latest;
    noteTurn(latest, id.tenant);
    return undefined;
  });
  if (!refusing) return undefined;

  const isFull = placesTaken(refusing) >= limit;
  // Their time to come starts now, so runs that nobody resumes do not block the line for ever.
  if (!isFull) await wakeLine(context, refusing, others);
  return noPlaceMessage(subject, limit, isFull);
}
