// The routes that the AI SDK's `useChat` calls, and those that it leaves to the page.
import { hasCode } from "@reins/core";
import { z } from "zod";
import { answerAndResume, requireApprover } from "../handler/approval-routes.ts";
import { CallerError } from "../handler/errors.ts";
import { type Route, route } from "../handler/route.ts";
import type { Visit } from "../handler/visit.ts";
import { wholeNumber } from "../http/input.ts";
import { jsonResponse } from "../responses.ts";
import { historyOf } from "./history.ts";
import { type Answers, chatBody, parseChatRequest } from "./request.ts";
import { type Position, streamTurn } from "./stream.ts";
import { type Chat, chatOf, chatsWith, stopTurn, turnFor, turnsOf } from "./turns.ts";

export const chatRoutes: Route[] = [
  route({
    name: "chat",
    method: "POST",
    path: "/api/chat/:agent",
    summary: "Takes a chat's new message, or answers to its approvals, and streams the reply.",
    body: chatBody,
    takesFiles: true,
    startsWork: true,
    replies: { 200: "chat stream" },
    async handle(visit, { params, body, context }) {
      const chat = chatOf(visit, params.agent, body.id);
      const request = await parseChatRequest(body);
      return streamTurn(visit, context, async () =>
        request.kind === "message" ? turnFor(visit, chat, request) : takeAnswers(visit, chat, request),
      );
    },
  }),
  route({
    name: "listChats",
    method: "GET",
    path: "/api/chat/:agent",
    summary: "The caller's own chats with an agent, the latest first.",
    query: z.strictObject({ limit: wholeNumber.pipe(z.number().min(1).max(1000)).default(100) }),
    replies: { 200: "Chats" },
    async handle(visit, { params, query }) {
      visit.agent(params.agent);
      return jsonResponse(await chatsWith(visit, params.agent, query.limit));
    },
  }),
  route({
    name: "getChat",
    method: "GET",
    path: "/api/chat/:agent/:id",
    summary: "A chat's history. One that has not begun has no messages.",
    replies: { 200: "Chat" },
    async handle(visit, { params }) {
      const turns = await turnsOf(visit, chatOf(visit, params.agent, params.id));
      return jsonResponse({ id: params.id, messages: await historyOf(visit, turns) });
    },
  }),
  route({
    name: "resumeChat",
    method: "GET",
    path: "/api/chat/:agent/:id/stream",
    summary: "Streams the chat's latest reply again, from its start.",
    replies: { 200: "chat stream", 204: "nothing" },
    async handle(visit, { params, context }) {
      // A reply that has ended is sent too, since the client may have lost its connection before that.
      const latest = (await turnsOf(visit, chatOf(visit, params.agent, params.id))).at(-1);
      if (!latest) return new Response(null, { status: 204 });
      return streamTurn(visit, context, async () => ({ runId: latest.run.id }));
    },
  }),
  route({
    name: "stopChat",
    method: "POST",
    path: "/api/chat/:agent/:id/stop",
    summary: "Stops the chat's latest turn.",
    body: z.strictObject({}),
    replies: { 200: "Stopped", 204: "nothing" },
    async handle(visit, { params }) {
      const latest = (await turnsOf(visit, chatOf(visit, params.agent, params.id))).at(-1);
      if (!latest) return new Response(null, { status: 204 });
      return jsonResponse({ id: latest.run.id, status: await stopTurn(visit, latest.run.id) });
    },
  }),
];

/** An answer counts only for an approval that is open. For any other, the stream shows what became of it. */
async function takeAnswers(visit: Visit, chat: Chat, { runId, answers, shownUpTo }: Answers): Promise<Position> {
  if (!runId.startsWith(chat.prefix)) {
    throw new CallerError("INVALID_INPUT", "The last message must be the user's, or a reply of this chat.");
  }
  const { id } = await visit.owned.find(runId);
  const position = { runId: id, shownUpTo: shownUpTo ?? (await lastSeqOf(visit, id)) };

  const given = (await visit.host.approvals(id)).flatMap((approval) => {
    const answer = answers.find((each) => each.id === approval.id);
    return answer ? [{ approval, answer }] : [];
  });
  for (const { approval } of given) await requireApprover(visit, approval);
  for (const { approval, answer } of given) {
    await answerAndResume(visit, approval, answer.approved, { note: answer.reason }).catch((error) => {
      if (!hasCode(error, "APPROVAL_ANSWERED", "APPROVAL_EXPIRED", "APPROVAL_NOT_FOUND")) throw error;
    });
  }
  return position;
}

async function lastSeqOf({ host }: Visit, runId: string): Promise<number> {
  let last = 0;
  for await (const { seq } of host.events(runId)) last = seq ?? last;
  return last;
}
