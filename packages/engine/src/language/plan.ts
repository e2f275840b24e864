import type { Condition, LoopStep, Manifest, Step } from "@reins/core";

/** A step, with what the graph knows of it. Variables are named in lower case. */
export interface StepNode {
  step: Step;
  index: number;
  reads: Set<string>;
  writes: Set<string>;
  /** The members of `loop` that it reads from the pass around it; `*` for the whole. */
  passReads: Set<string>;
  /** It has side effects or reads everything, so it runs after all before it and before all after it. */
  barrier: boolean;
  /** For each variable that it reads or writes, the nearest earlier writer since the last barrier. */
  writers: Map<string, StepNode>;
  after: StepNode[];
}

export interface Block {
  nodes: StepNode[];
  /** Runs of steps that may overlap. A barrier is alone in its own. */
  segments: StepNode[][];
  /** What it may read before it has surely written it. */
  reads: Set<string>;
  writes: Set<string>;
  /** What it writes whatever its conditions say. */
  surelyWrites: Set<string>;
  passReads: Set<string>;
  barrier: boolean;
}

export interface Planner {
  block(steps: Step[]): Block;
  /** The body of a loop, with its `condition` and `goal` counted in. */
  pass(step: LoopStep): Pick<Block, "reads" | "writes" | "passReads">;
  /** What a sub-run without mappings takes from its parent. */
  inherits(manifest: Manifest): Set<string>;
  condition(expression: string | undefined): Condition;
}

/**
 * In `passReads`, says that a step reads `loop.previous.variables` or `loop.current.variables`, and so every variable.
 */
export const everyVariable = "previous.variables";

/** The names under which a pass of this loop sees its item and its index. */
export function boundNames({ loop }: LoopStep): [item: string, index: string] {
  return [loop.itemVariable ?? "item", loop.indexVariable ?? "index"];
}
