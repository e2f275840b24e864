// Changes that are ready together share one statement, and so one sync. Each still has its own outcome.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { storeErrors } from "@reins/core";
import {
  type Action,
  type Change,
  type Details,
  leftOut,
  sizeOf,
  statementForMany,
  statementForOne,
} from "./change-statements.ts";
import { type Connection, connectionsFor } from "./connection.ts";
import { createLane } from "./lane.ts";
import { channelOf } from "./listener.ts";
import { lockWaitMs } from "./schema.ts";

/** More would save little, and keep both the runs' locks and the event loop for longer. */
const mostShared = 64;
/** Nothing follows from a renewal, and a busy process may get to send few batches before its leases run out. */
const mostRenewals = 512;
/** A change of this size gains nothing by sharing, and would keep the others waiting. */
const fullSize = 512 * 1024;

interface ResultRow {
  token: string;
  result: number | null;
}

/** Gives the result of `reins_change`, or 0 if it has none, once the change is durable. */
type MakeChange = (action: Action, runId: string, details: Details) => Promise<number>;

const isRenewal = ({ action }: Change): boolean => action === "renew";

export function sharedChanges(connection: Connection): MakeChange {
  let goingDirectly = 0;
  const canGoDirectly = (): boolean => goingDirectly < connectionsFor.loneChanges;

  async function sendTogether(changes: Change[]): Promise<number[]> {
    // A plain call costs less. It may wait for a lock, so it is not made on this lane's connections.
    if (changes.length === 1 && canGoDirectly()) return [leftOut.mayWait];
    try {
      const rows = await connection.send<ResultRow>(statementForMany(changes));
      const results = new Map(rows.map(({ token, result }) => [token, result]));
      return changes.map(({ token }) => results.get(token) ?? leftOut.mayFail);
    } catch (error) {
      if (!connection.isLasting(error)) throw error;
      // A bad value or a failed commit undid them all, and each finds out alone whether it was at fault. Renewals
      // should not queue for that, so they are suspected last.
      const hasOthers = !changes.every(isRenewal);
      return changes.map((change) => (hasOthers && isRenewal(change) ? leftOut.mayWait : leftOut.mayFail));
    }
  }

  const share = createLane({
    connections: connectionsFor.sharedChanges,
    mostItems: mostShared,
    mostUrgent: mostRenewals,
    fullSize,
    send: sendTogether,
    isOutage: connection.isOutage,
  });

  async function sendAlone(change: Change, send: Connection["send"]): Promise<number> {
    const [row] = await send<ResultRow>(statementForOne(change));
    if (!row) throw storeErrors.runNotFound(change.run);
    return row.result ?? 0;
  }

  async function sendDirectly(change: Change): Promise<number> {
    goingDirectly++;
    try {
      return await sendAlone(change, connection.send);
    } finally {
      goingDirectly--;
    }
  }

  async function attempt(change: Change): Promise<number> {
    const size = sizeOf(Object.values(change));
    // A removal may delete any number of rows.
    if (size >= fullSize || change.action === "remove") return sendAlone(change, connection.sendInTurn);
    // Only pauses count as waiting for the lock: time that passes because this process is busy does not.
    for (let waitedMs = 0; waitedMs < lockWaitMs; ) {
      const result = await share(change, { size, urgent: isRenewal(change) });
      if (result >= 0) return result;
      // Only the function can tell a refusal from the repeat of a change whose reply was lost.
      if (result === leftOut.mayFail) return sendAlone(change, connection.sendInTurn);
      // At the server, a lock goes to whoever asked first. Few may wait there, or they would take every connection.
      if (canGoDirectly()) return sendDirectly(change);
      const pauseMs = Math.min(waitedMs + 1, 250);
      await sleep(pauseMs);
      waitedMs += pauseMs;
    }
    throw new Error("another session keeps the run locked");
  }

  return (action, runId, details) => {
    // Every attempt has the same token, by which the server knows a repeat.
    const change = { ...details, token: randomUUID(), action, run: runId, channel: channelOf(runId) };
    return connection.retrying(() => attempt(change), runId);
  };
}
