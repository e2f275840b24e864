import type { Json } from "@reins/core";
import type { Body } from "./record.ts";

type Work = () => Body | Promise<Body>;

/**
 * Stands in for the outside world during a replay. It answers effects from a recorded run, and compares all else with
 * that record. `Scope` is a parameter because a scope holds its oracle.
 */
export interface OracleFor<Scope> {
  /** Gives the recorded result of an effect that reached outside. */
  recall(scope: Scope, run: Work): Promise<Body>;
  /** Does the engine's own work again, and compares its result. */
  derive(scope: Scope, run: Work): Promise<Body>;
  /** Throws unless the record holds the same at this key. */
  check(scope: Scope, role: "intent" | "result", body: Body): void;
  /** Notes that the replay has recorded a result at this key. */
  reached(scope: Scope): void;
  /** Compares what an effect would send, where the journal keeps only its answer. */
  input(scope: Scope, fields: object): void;
  /** The value recorded under `name` at this key, or else at the run's root. */
  valueAt(key: string, name: string): Json | undefined;
  /** The recorded result at this key, if there is one. */
  resultAt(scope: Scope): Body | undefined;
  /** Runs one try at a step, which must end as the recorded try did. */
  runTry<Value>(scope: Scope, count: number, work: () => Promise<Value>): Promise<Value>;
  /** Copies the artifacts recorded under this key, since later steps may read them. */
  restoreArtifacts(scope: Scope): void;
  /** Copies the calls that a harness proposed in this task, for the engine to settle again. */
  proposeAgain(task: Scope): void;
  /** Whether the recorded step was tried again after this failure. */
  wasRetried(scope: Scope, count: number): boolean;
}
