import type { Message } from "@reins/core";
import type { RunSummary } from "./summary.ts";

/** A piece of what a person says. `data` is in base64. */
export type MessagePart =
  | { type: "text"; text: string }
  | { type: "image"; data: string; mediaType: string }
  | { type: "file"; data: string; mediaType: string; name?: string };

/** What a person says. It is never read as a template. */
export type MessageInput = string | MessagePart[];

export interface SendOptions {
  /** Sending again with the same id adds nothing, so a send whose outcome is unknown can be repeated. */
  id?: string;
  by?: string;
  /** The files that the message was read from. One of the policy's `privatePaths` is refused. */
  sourceFiles?: string[];
}

/** A message that is in a run's inbox. The event `message.received` with this `id` says when the model got it. */
export interface Sent {
  runId: string;
  id: string;
}

export interface FollowUpOptions {
  /** A second follow-up with the same id fails with `RUN_EXISTS`, so one whose outcome is unknown can be repeated. */
  runId?: string;
  /** A key or a file. By default, the Expert as the earlier run pinned it. A manifest's run needs one. */
  expert?: string;
  runtime?: string;
  model?: string;
}

export interface ConversationRun extends RunSummary {
  /** Where its task last was. */
  runtime?: string;
  /** The person's messages, the model's replies with their reasoning and calls, and the results, in order. */
  messages: Message[];
  /** Sent to the run, and not read yet. A run that continues it starts with them. */
  unread: Message[];
}

export interface Conversation {
  /** The id of its first run. */
  id: string;
  /** The run to continue: the newest that follows from the one that was asked for, or else that one. */
  latest: string;
  /** Oldest first, up to the run that was asked for. */
  runs: ConversationRun[];
}
