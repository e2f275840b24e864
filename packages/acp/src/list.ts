// Lists a project's conversations, wherever they were held, so that an editor can offer to open one.
import type { ListSessionsRequest, ListSessionsResponse, SessionInfo } from "@agentclientprotocol/sdk";
import { ReinsError, textOf } from "@reins/core";
import type { AcpOptions } from "./options.ts";
import { checkFolder, expertOf } from "./session.ts";

const runsPerPage = 100;
const maxTitleLength = 100;

/** Newest first. The cursor is the number of runs that earlier pages have looked at. */
export async function listSessions(options: AcpOptions, request: ListSessionsRequest): Promise<ListSessionsResponse> {
  const cwd = request.cwd ?? process.cwd();
  checkFolder(cwd);
  const skipped = Number(request.cursor ?? 0);
  if (!Number.isSafeInteger(skipped) || skipped < 0) {
    throw new ReinsError("INVALID_INPUT", "The cursor is not one that an earlier page gave.");
  }

  const host = await options.openHost({ cwd });
  try {
    const end = skipped + runsPerPage;
    const runs = await host.runs({ limit: end + 1 });
    const sessions: SessionInfo[] = [];
    const earlierTurns = new Set<string | undefined>();
    for (const { id } of runs.slice(skipped, end)) {
      if (earlierTurns.has(id) || expertOf(await host.get(id)) === undefined) continue;
      const { latest, runs: turns } = await host.conversation(id);
      for (const turn of turns) earlierTurns.add(turn.id);
      if (latest !== id) continue;

      // A conversation goes by its first run, unless that has since been continued another way.
      const [first] = turns;
      const isMain = first !== undefined && (await host.conversation(first.id)).latest === id;
      const [opening] = first?.messages ?? [];
      const title = opening && textOf(opening).slice(0, maxTitleLength).toWellFormed().replace(/\s+/g, " ");
      sessions.push({ sessionId: isMain ? first.id : id, cwd, title, updatedAt: turns.at(-1)?.updatedAt });
    }
    return { sessions, nextCursor: runs.length > end ? String(end) : undefined };
  } finally {
    await host.close();
  }
}
