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
}

/** A message that is in a run's inbox. The event `message.received` with this `id` says when the model got it. */
export interface Sent {
  runId: string;
  id: string;
}
