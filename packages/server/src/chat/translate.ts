// Turns a turn's events into one assistant message. A live stream, a resumed one and the history all go this way.
import type { RunEvent, RunStatus } from "@reins/core";
import type { FileUIPart, TextUIPart, UIMessageChunk } from "ai";
import { eventView } from "../handler/event-view.ts";
import type { View } from "../handler/view-schemas.ts";
import { approvalView } from "../handler/views.ts";
import type { Visit } from "../handler/visit.ts";
import { createCallWriter } from "./call-chunks.ts";
import type { LiveReply } from "./live-replies.ts";
import { createReplyWriter, dataUrlOf } from "./reply-chunks.ts";

export interface Translator {
  /** Reads the caller's view of the event, which the application's `canApprove` may have to be asked about. */
  view(event: RunEvent): Promise<View<"Event"> | undefined>;
  chunksOf(event: View<"Event">): UIMessageChunk[];
  /** What the client lacks of the reply that is being written, if it is the one that the events have reached. */
  chunksOfLive(reply: LiveReply | undefined): UIMessageChunk[];
  end(): UIMessageChunk[];
}

const statusAfter: Record<string, RunStatus | undefined> = {
  "run.started": "running",
  "run.resumed": "running",
  "run.suspended": "suspended",
  "run.completed": "completed",
  "run.failed": "failed",
  "run.cancelled": "cancelled",
};

export function userParts({ content }: View<"Message">): (TextUIPart | FileUIPart)[] {
  return content.flatMap((part): (TextUIPart | FileUIPart)[] => {
    if (part.type === "text") return [{ type: "text", text: part.text }];
    if (part.type !== "image" && part.type !== "file") return [];
    return [{ type: "file", ...dataUrlOf(part), ...(part.name !== undefined && { filename: part.name }) }];
  });
}

export function createTranslator({ viewer, canApprove }: Pick<Visit, "viewer" | "canApprove">): Translator {
  const reply = createReplyWriter();
  const calls = createCallWriter(reply);
  /** The `seq` of the latest event that a model's text may follow. */
  let textFollows: number | undefined;

  function contentOf(event: View<"Event">): UIMessageChunk[] {
    switch (event.type) {
      case "model.started":
        textFollows = event.seq;
        return reply.retract();
      case "model.completed":
        textFollows = event.seq;
        return reply.complete(event.message.content);
      case "model.retrying":
      case "run.resumed":
      case "run.suspended":
      case "run.failed":
        textFollows = undefined;
        return reply.retract();
      case "run.cancelled":
        textFollows = undefined;
        return [...reply.leave(), ...calls.abandon()];
      case "message.received":
        return [...reply.interject(), { type: "steering-message", id: event.id, parts: userParts(event.message) }];
      default:
        return calls.chunksOf(event);
    }
  }

  return {
    async view(event) {
      const view = eventView(viewer, event);
      if (event.type !== "approval.requested" || view?.type !== event.type) return view;
      return { ...view, approval: approvalView(viewer, event.approval, await canApprove(event.approval)) };
    },
    chunksOf(event) {
      const content = contentOf(event);
      const status = statusAfter[event.type];
      if (content.length === 0 && !status) return [];
      // The client merges metadata, so a key that no longer applies is set to null.
      const state = status && {
        status,
        waitingFor: event.type === "run.suspended" ? event.reason : null,
        error: event.type === "run.failed" ? event.error : null,
      };
      return [...content, { type: "message-metadata", messageMetadata: { seq: event.seq, ...state } }];
    },
    chunksOfLive: (live) => (live && live.after === textFollows ? reply.grow(live.text) : []),
    end: reply.end,
  };
}
