import type { ModelRequest } from "@reins/core";
import type { Family } from "../catalog.ts";
import type { Outgoing, Target } from "../target.ts";

/** One way to change a request that a provider has refused. */
export interface Repair {
  /** Recorded in runs, so it never changes. */
  name: string;
  /** By default, all. */
  families?: Family[];
  /** How providers word the refusal. */
  refusal: RegExp;
  /** Whether it is worth trying when a refusal gives no reason. */
  suspect?: true;
  /** The part of the request that it is confined to, such as one tool. If this finds none, the repair does not apply. */
  subject?(request: ModelRequest, evidence: string): string | undefined;
  editRequest?(request: ModelRequest, subject: string): ModelRequest;
  editOutgoing?(outgoing: Outgoing, target: Target): Outgoing;
  /** What the user is told, after the model's name. */
  notice(subject: string): string;
}
