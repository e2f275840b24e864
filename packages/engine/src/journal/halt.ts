import type { ReinsError, Suspension } from "@reins/core";

export type HaltCause =
  | { type: "suspended"; suspension: Suspension }
  /** A dry run reached something that it cannot pretend to do. */
  | { type: "dry-run-ended"; message: string }
  /** A failure that `retry` and `onError` must not hide. */
  | { type: "fatal"; error: ReinsError }
  | { type: "cancelled"; by?: string; continuedBy?: string }
  /** The journal cannot be written. */
  | { type: "store-failed"; error: unknown };

/**
 * Thrown to stop the whole attempt: a suspension, a cancellation or a fatal error. It is not an `Error`: a step's
 * `retry` and `onError` ignore it, and it never reaches a runtime, a tool or a program.
 */
export class Halt {
  readonly cause: HaltCause;

  constructor(cause: HaltCause) {
    this.cause = cause;
  }
}
