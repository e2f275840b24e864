import type { Connection } from "@reins/mcp";

/** How long a failure to start is remembered, so that the next steps do not each wait for the same failure. */
const failureMemoryMs = 10_000;
/** Beyond this many, the session that has been unused for longest is closed. */
const maxIdleSessions = 16;

/** `closed` resolves once the session is over, even if it never started. */
type Start = (closed: Promise<void>) => Promise<Connection>;

interface Sessions {
  /** The session under `key`, which `start` opens if there is none. It stays open at least until `until` resolves. */
  hold(key: string, until: Promise<unknown>, start: Start, tenant?: string): Promise<Connection>;
  /** Lets the next use of a session that failed to start try again at once. */
  forgetFailures(): void;
  /** Closes the sessions that were opened for this tenant alone. */
  closeOf(tenant: string): Promise<void>;
  close(): Promise<void>;
}

interface Session {
  connection: Promise<Connection>;
  holds: Set<Promise<unknown>>;
  hasFailed?: boolean;
  tenant?: string;
  onClosed(): void;
}

/**
 * The host's MCP sessions. A server keeps state in a session, so a session that an attempt is using is never closed.
 */
export function createSessions(): Sessions {
  const open = new Map<string, Session>();
  /** The keys of the sessions that nobody holds, least recently used first. */
  const idle = new Set<string>();
  const closing = new Set<Promise<unknown>>();

  function discard(key: string): void {
    const session = open.get(key);
    const closed = Promise.allSettled([session?.connection.then((connection) => connection.close())]);
    closing.add(closed);
    closed.then(() => session?.onClosed());
    closed.then(() => closing.delete(closed));
    open.delete(key);
    idle.delete(key);
  }

  function add(key: string, start: Start): Session {
    const closed = Promise.withResolvers<void>();
    const session: Session = { connection: start(closed.promise), holds: new Set(), onClosed: closed.resolve };
    const forget = (): void => {
      if (open.get(key) === session) discard(key);
    };
    session.connection.catch(() => {
      session.hasFailed = true;
      setTimeout(forget, failureMemoryMs).unref();
    });
    open.set(key, session);
    return session;
  }

  function release(key: string, session: Session, hold: Promise<unknown>): void {
    session.holds.delete(hold);
    if (session.holds.size > 0 || open.get(key) !== session) return;
    idle.add(key);
    const [oldest = key] = idle;
    if (idle.size > maxIdleSessions) discard(oldest);
  }

  return {
    hold(key, until, start, tenant) {
      const session = open.get(key) ?? add(key, start);
      session.tenant = tenant;
      idle.delete(key);
      if (!session.holds.has(until)) {
        session.holds.add(until);
        until.then(() => release(key, session, until));
      }
      return session.connection;
    },
    forgetFailures() {
      for (const [key, { hasFailed }] of open) if (hasFailed) discard(key);
    },
    async closeOf(tenant) {
      for (const [key, session] of open) {
        if (session.tenant === tenant) discard(key);
      }
      await Promise.all(closing);
    },
    async close() {
      for (const key of open.keys()) discard(key);
      await Promise.all(closing);
    },
  };
}
