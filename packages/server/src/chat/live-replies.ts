// The text of the replies that models are writing in this process. It is never recorded, so a stream that begins in the
// middle of one gets its start from here.
import type { Run } from "@reins/host";

export interface LiveReply {
  /** The `seq` of the model's event that came before this text. */
  after: number;
  text: string;
}

export interface LiveReplies {
  /** Keeps the attempt's text until it ends. */
  watch(run: Run): void;
  of(runId: string): LiveReply | undefined;
  /** Calls back when the run's text has grown. Returns how to stop. */
  listen(runId: string, listener: () => void): () => void;
}

export function createLiveReplies(): LiveReplies {
  const replies = new Map<string, LiveReply>();
  const listeners = new Map<string, Set<() => void>>();

  async function read(run: Run): Promise<void> {
    let reply: LiveReply | undefined;
    try {
      for await (const event of run.events()) {
        if (event.childId !== undefined) continue;
        if (event.type === "model.started" || event.type === "model.completed") {
          reply = { after: event.seq ?? 0, text: "" };
          replies.set(run.id, reply);
        } else if (event.type === "text.delta" && reply) {
          reply.text += event.text;
          for (const listener of listeners.get(run.id) ?? []) listener();
        }
      }
    } finally {
      if (replies.get(run.id) === reply) replies.delete(run.id);
    }
  }

  return {
    // Without the live text, a reply still arrives whole when it is recorded.
    watch: (run) => void read(run).catch(() => {}),
    of: (runId) => replies.get(runId),
    listen(runId, listener) {
      const ofRun = listeners.get(runId) ?? new Set();
      listeners.set(runId, ofRun.add(listener));
      return () => {
        ofRun.delete(listener);
        if (ofRun.size === 0) listeners.delete(runId);
      };
    },
  };
}
