// Every run that is going reads its inbox often, so the reads that are ready together share one statement.
import type { Store } from "@reins/core";
import { type Connection, connectionsFor, prepared } from "./connection.ts";
import { createLane } from "./lane.ts";

interface Read {
  run: string;
  only?: string[];
}

interface MessageRow {
  /** The read's place in its batch, counted from 1. */
  place: number;
  key: string;
  message: Buffer;
}

const mostShared = 256;

/** `OFFSET 0` keeps the planner from making this a join that reads every inbox. */
const selectMessages = prepared(`
SELECT place::integer, key, message
FROM ROWS FROM (json_to_recordset($1) AS (run text, "only" text[])) WITH ORDINALITY AS given (id, keys, place),
  LATERAL (
    SELECT * FROM reins_inbox
    WHERE run = (SELECT key FROM reins_runs WHERE id = given.id) AND (keys IS NULL OR key = ANY (keys)) OFFSET 0
  ) AS messages
ORDER BY arrival`);

export function sharedInboxReads(connection: Connection): Store["inbox"] {
  async function readAll(reads: Read[], send: Connection["send"]): Promise<Map<string, string>[]> {
    // Half of a surrogate pair is an error in JSON. The driver stores it as U+FFFD.
    const given = reads.map(({ run, only }) => ({
      run: run.toWellFormed(),
      only: only?.map((key) => key.toWellFormed()),
    }));
    const rows = await send<MessageRow>({ ...selectMessages, values: [JSON.stringify(given)] });
    const inboxes = reads.map(() => new Map<string, string>());
    for (const { place, key, message } of rows) inboxes[place - 1]?.set(key, message.toString());
    return inboxes;
  }

  const share = createLane<Read, Map<string, string> | undefined>({
    connections: connectionsFor.inboxes,
    mostItems: mostShared,
    send: (reads) =>
      readAll(reads, connection.send).catch((error) => {
        // One may have a bad value. Each finds out alone.
        if (connection.isRefusal(error)) return [];
        throw error;
      }),
    isOutage: connection.isOutage,
  });

  async function attempt(read: Read): Promise<Map<string, string>> {
    const shared = await share(read);
    if (shared) return shared;
    const [alone = new Map()] = await readAll([read], connection.sendInTurn);
    return alone;
  }

  return (run, only) => connection.retrying(() => attempt({ run, only }));
}
