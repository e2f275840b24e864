import type { Expert, Manifest, Step } from "@reins/core";
import type { Planner } from "./plan.ts";
import type { FieldPath, Reference } from "./references.ts";
import type { Reporter } from "./reporter.ts";

export type StepOf<Type extends Step["type"]> = Extract<Step, { type: Type }>;

/** The steps inside a step. */
export interface Children {
  steps: Step[];
  /** Present if they are those of another manifest, which has its own variables and connections. */
  manifest?: Manifest;
}

/** A tool's name or pattern, and where in the step it is written. */
export interface NamedTool {
  name: string;
  field: FieldPath;
}

/** All that is known of a kind of step without running it. */
export interface StepKind<Kind extends Step> {
  /** The variables that its own fields read, leaving aside its conditions and its children. */
  references(step: Kind): Reference[];
  /** Whether it has side effects or reads every variable, and so must run with no sibling beside it. */
  isBarrier(step: Kind, planner: Planner, experts: Record<string, Expert>): boolean;
  /** Checks the rules that its own fields must keep among themselves. */
  check?(step: Kind, report: Reporter, inLoop: boolean): void;
  children?(step: Kind): Children | undefined;
  /** The variables around it that its children read and write, in lower case. */
  innerVariables?(step: Kind, planner: Planner): { reads: Iterable<string>; writes?: Iterable<string> } | undefined;
  /** The host's tools that it asks for. */
  tools?(step: Kind): NamedTool[];
  /** It only waits, for a person or for its children, so it does not count against the limit on steps at work. */
  onlyWaits?: true;
  /** The engine sets it no deadline: its runner applies `timeoutMs` itself, or that has no meaning. */
  ownsTimeout?: true;
  /** Its output is data from outside, in which a secret may have been redacted. */
  fetchesData?: true;
}
