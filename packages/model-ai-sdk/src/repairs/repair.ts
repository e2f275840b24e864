import type { ModelRequest } from "@reins/core";
import type { Family } from "../catalog.ts";
import type { OutgoingRequest, Target } from "../target.ts";

/** One way to change a request that a provider has refused. */
export interface Repair {
  /** Recorded in runs, so it never changes. */
  name: string;
  /** The vendors that it applies to. By default, all. */
  families?: Family[];
  /** How providers word the refusal. */
  refusal: RegExp;
  /** Whether it is worth trying when a refusal gives no reason. */
  tryWhenVague?: true;
  /** What the repair is confined to, such as one tool's name. If this gives undefined, the repair does not apply. */
  subject?(request: ModelRequest, evidence: string): string | undefined;
  editRequest?(request: ModelRequest, subject: string): ModelRequest;
  editOutgoing?(outgoing: OutgoingRequest, target: Target): OutgoingRequest;
  /** What the user is told, after the model's name. */
  notice(subject: string): string;
}
