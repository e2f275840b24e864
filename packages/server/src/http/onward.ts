import type { RunEvent } from "@reins/core";
import type { Host } from "@reins/host";

type FollowOptions = { after?: number; deltas?: boolean; signal: AbortSignal };

/** Lets runs go on after their answers. */
export interface Onward {
  /** Resolves once the run's answers have been taken up. Never rejects. */
  proceed(runId: string): Promise<unknown>;
  /** A run's events until it stops, which a suspension that already has its answer is not. */
  follow(runId: string, options: FollowOptions): AsyncIterable<RunEvent>;
  close(): Promise<void>;
}

export function createOnward(host: Host, onError: (error: unknown) => void = () => {}): Onward {
  const closed = new AbortController();
  const proceeding = new Map<string, Promise<unknown>>();
  return {
    proceed(runId) {
      const next = Promise.resolve(proceeding.get(runId))
        .then(() => host.proceed(runId, { signal: closed.signal }))
        .then((run) => void run?.result().catch(onError), onError)
        .finally(() => proceeding.get(runId) === next && proceeding.delete(runId));
      proceeding.set(runId, next);
      return next;
    },
    async *follow(runId, { after, ...options }) {
      for (let again = true; again && !options.signal.aborted; ) {
        again = proceeding.has(runId);
        for await (const event of host.events(runId, { ...options, after, follow: true })) {
          after = event.seq ?? after;
          again ||= proceeding.has(runId);
          yield event;
        }
        again ||= proceeding.has(runId);
        if (!options.signal.aborted) await proceeding.get(runId);
      }
    },
    async close() {
      closed.abort();
      await Promise.all(proceeding.values());
    },
  };
}
