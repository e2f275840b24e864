/** The time of a host's runs: their records, timers and deadlines. Leases, retries and timeouts keep real time. */
export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Calls back once `now` has reached `time`, and never before returning. Returns how to cancel. */
  at(time: number, callback: () => void): () => void;
}
