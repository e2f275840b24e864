// A chat has no record of its own. Its turns are runs whose ids are a digest of its owner, agent and id, and a number.
// A store creates each id once, so of all the requests and processes that try to start a turn, one does.
import { createHash } from "node:crypto";
import { type ExpertInput, hasCode, type RunStatus, textOf } from "@reins/core";
import type { RunOwner } from "@reins/host";
import { z } from "zod";
import { CallerError } from "../handler/errors.ts";
import type { View } from "../handler/view-schemas.ts";
import type { Visit } from "../handler/visit.ts";
import type { NewMessage } from "./request.ts";
import type { Position } from "./stream.ts";

export const chatRunPrefix = "chat_";
/** Each try that fails has lost to another request, or has stopped the turn before. */
const maxTries = 10;
const maxTitleLength = 200;

const metadataSchema = z.object({ chatId: z.string(), messageId: z.string(), digest: z.string() });

export interface Chat {
  id: string;
  expert: ExpertInput | string;
  /** What the ids of its runs start with. */
  prefix: string;
}

export type Turn = RunOwner & z.infer<typeof metadataSchema>;

function digestOf(value: unknown, length: number): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);
}

function prefixOfAgent(agent: string): string {
  return chatRunPrefix + digestOf(agent, 8);
}

export function chatOf(visit: Visit, agent: string, id: string): Chat {
  const { expert } = visit.agent(agent);
  if (expert === undefined) {
    throw new CallerError("INVALID_INPUT", `${agent} is a manifest, and a chat needs an Expert.`, {
      hint: "Start it with POST /api/runs.",
    });
  }
  return { id, expert, prefix: `${prefixOfAgent(agent)}${digestOf([visit.identity, agent, id], 32)}_` };
}

async function findTurn({ owned, host }: Visit, runId: string): Promise<Turn | undefined> {
  try {
    const owner = await host.ownerOf((await owned.find(runId)).id);
    const metadata = metadataSchema.safeParse(owner.metadata).data;
    return metadata && { ...owner, ...metadata };
  } catch (error) {
    if (hasCode(error, "RUN_NOT_FOUND")) return undefined;
    throw error;
  }
}

/** Oldest first. A prune leaves no gap, since it keeps a run for as long as another continues it. */
export async function turnsOf(visit: Visit, chat: Chat): Promise<Turn[]> {
  const turns: Turn[] = [];
  for (;;) {
    const turn = await findTurn(visit, chat.prefix + turns.length);
    if (!turn) return turns;
    turns.push(turn);
  }
}

/** The caller's chats with an agent. The one with the newest turn comes first. */
export async function chatsWith(visit: Visit, agent: string, limit: number): Promise<View<"Chats">> {
  const prefix = prefixOfAgent(agent);
  const runs = (await visit.owned.runs()).filter(({ id }) => id.startsWith(prefix));
  const chats: View<"Chats"> = [];
  for (const [firstId, [newest]] of Map.groupBy(runs, ({ id }) => id.replace(/\d+$/, "0"))) {
    if (chats.length === limit) break;
    const first = await findTurn(visit, firstId);
    if (!first?.question || !newest) continue;
    const title = textOf(first.question).slice(0, maxTitleLength).toWellFormed();
    chats.push({ id: first.chatId, title, status: newest.status, updatedAt: newest.updatedAt });
  }
  return chats;
}

/** Gives the run that answers this message, which it starts unless the chat already has the message. */
export async function turnFor(visit: Visit, chat: Chat, message: NewMessage): Promise<Position> {
  const digest = digestOf(message.parts, 32);
  for (let tries = 0; tries < maxTries; tries++) {
    const turns = await turnsOf(visit, chat);
    const known = turns.find(({ messageId }) => messageId === message.id);
    if (known && known.digest !== digest) {
      throw new CallerError("INVALID_INPUT", "A message cannot be edited, since the agent may have acted on it.", {
        hint: "Load the chat's history again, and send a new message.",
      });
    }
    if (known) return repeatTurn(visit, known, message.regenerates);

    const earlierId = turns.at(-1)?.run.id;
    try {
      const run = await visit.host.runExpert(chat.expert, message.parts, {
        principal: visit.caller.principal,
        runId: chat.prefix + turns.length,
        continue: earlierId,
        // After a prune the run's id comes again. The time then keeps its idempotency keys from doing so.
        metadata: { chatId: chat.id, messageId: message.id, digest, sentAt: new Date().toISOString() },
      });
      visit.liveReplies.watch(run);
      visit.reportFailure(run);
      return { runId: run.id };
    } catch (error) {
      if (!hasCode(error, "RUN_EXISTS", "RUN_BUSY", "LEASE_LOST")) throw error;
      // `useChat`'s own `stop` only closes the stream, so the turn before may still be at work.
      if (earlierId !== undefined && hasCode(error, "RUN_BUSY")) await stopTurn(visit, earlierId);
    }
  }
  throw new CallerError("RUN_BUSY", "The chat is busy with other messages. Send this one again.");
}

/** A message that comes again gets the reply that it has. One that failed is tried again from where it failed. */
async function repeatTurn({ host, resumer }: Visit, { run }: Turn, regenerates: boolean): Promise<Position> {
  if (regenerates && (run.status === "completed" || run.status === "cancelled")) {
    // The client has dropped its copy, or lost its connection before it had one. So it is still sent the reply.
    return { runId: run.id, refusal: "A finished reply cannot be regenerated, since its calls may have taken effect." };
  }
  if (regenerates && run.status === "failed") {
    await host.resume(run.id).then(resumer.trackResumed, (error) => {
      if (!hasCode(error, "RUN_BUSY")) throw error;
    });
  }
  return { runId: run.id };
}

export async function stopTurn({ host, caller }: Visit, runId: string): Promise<RunStatus> {
  try {
    await host.cancel(runId, { by: caller.principal.id });
    return "cancelled";
  } catch (error) {
    if (hasCode(error, "RUN_FINISHED")) return "completed";
    throw error;
  }
}
