import { hash, randomBytes } from "node:crypto";

/**
 * An `idGenerator` for the SDK's tracer provider. A run's spans get ids that any process can work out from its
 * events, and all other spans get random ones.
 */
export interface RunIds {
  generateTraceId(): string;
  generateSpanId(): string;
  /** Calls `start`, and gives these ids to the span that it starts. */
  using<Value>(ids: { traceId: string; spanId: string }, start: () => Value): Value;
}

export function runIds(): RunIds {
  let next: { traceId?: string; spanId?: string } = {};
  // A chosen id is given out only once, in case a span processor starts a span of its own.
  const take = (name: "traceId" | "spanId", bytes: number): string => {
    const id = next[name] ?? randomBytes(bytes).toString("hex");
    next[name] = undefined;
    return id;
  };
  return {
    generateTraceId: () => take("traceId", 16),
    generateSpanId: () => take("spanId", 8),
    using(ids, start) {
      next = { ...ids };
      try {
        return start();
      } finally {
        next = {};
      }
    },
  };
}

export function derivedId(digits: 16 | 32, ...parts: unknown[]): string {
  return hash("sha256", JSON.stringify(parts), "hex").slice(0, digits);
}
