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

/** More would save little, and keep both the runs' locks and the event loop for longer. */
const mostShared = 64;
/** A change of this size gains nothing by sharing, and would keep the others waiting. */
const fullSize = 512 * 1024;

interface ResultRow {
  token: string;
  result: number | null;
}

/** Gives the result of `reins_change`, or 0 if it has none, once the change is durable. */
export type MakeChange = (action: Action, runId: string, details: Details) => Promise<number>;

export function sharedChanges(connection: Connection): MakeChange {
  let waitingForLocks = 0;

  async function sendTogether(changes: Change[]): Promise<number[]> {
    const rows = await connection.send<ResultRow>(statementForMany(changes)).catch((error) => {
      // A bad value or a failed commit undid them all. Each finds out alone whether it was at fault.
      if (connection.isRefusal(error)) return [];
      throw error;
    });
    const results = new Map(rows.map(({ token, result }) => [token, result]));
    return changes.map(({ token }) => results.get(token) ?? leftOut.refused);
  }

  const share = createLane({
    connections: connectionsFor.sharedChanges,
    mostItems: mostShared,
    fullSize,
    send: sendTogether,
    isOutage: connection.isOutage,
  });

  async function sendAlone(change: Change, send: Connection["sendInTurn"]): Promise<number> {
    const [row] = await send<ResultRow>(statementForOne(change), { urgent: change.action === "renew" });
    if (!row) throw storeErrors.runNotFound(change.run);
    return row.result ?? 0;
  }

  /** The server hands a lock on in order of asking, so a run that others keep changing still gets its turn. */
  async function waitForLock(change: Change): Promise<number> {
    waitingForLocks++;
    try {
      return await sendAlone(change, connection.send);
    } finally {
      waitingForLocks--;
    }
  }

  async function attempt(change: Change): Promise<number> {
    const size = sizeOf(Object.values(change));
    // A removal may delete any number of rows.
    if (size >= fullSize || change.action === "remove") return sendAlone(change, connection.sendInTurn);
    for (let waitMs = 1; ; waitMs = Math.min(waitMs * 2, 250)) {
      const result = await share(change, { size, urgent: change.action === "renew" });
      if (result >= 0) return result;
      // Only the function can tell a refusal from the repeat of a change whose reply was lost.
      if (result === leftOut.refused) return sendAlone(change, connection.sendInTurn);
      if (waitingForLocks < connectionsFor.lockedRuns) return waitForLock(change);
      await sleep(waitMs);
    }
  }

  return (action, runId, details) => {
    // Every attempt has the same token, by which the server knows a repeat.
    const change = { token: randomUUID(), action, run: runId, channel: channelOf(runId), ...details };
    return connection.retrying(() => attempt(change), runId);
  };
}
