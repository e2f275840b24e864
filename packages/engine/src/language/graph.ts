import type { Condition, ConditionLanguage, Expert, LoopStep, Manifest, Step } from "@reins/core";
import { conditionReferences, ownReferences, type Reference } from "./references.ts";
import { loopVariable } from "./variables.ts";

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

/** Among `passReads`: what `loop.previous` and `loop.current` hold of the variables, which is all of them. */
export const everyVariable = "previous.variables";

const always: Condition = { reads: [], warnings: [], test: () => true };

function memoised<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

function addAll(target: Set<string>, names: Iterable<string>, except?: Set<string>): void {
  for (const name of names) if (!except?.has(name)) target.add(name);
}

export function boundNames({ loop }: LoopStep): [item: string, index: string] {
  return [loop.itemVariable ?? "item", loop.indexVariable ?? "index"];
}

function addReferences(
  target: Pick<Block, "reads" | "passReads">,
  references: Reference[],
  except?: Set<string>,
): void {
  for (const { parts } of references) {
    const name = parts[0]?.toLowerCase() ?? "";
    if (name === loopVariable) {
      const [, member = "*", inner = "variables"] = parts.map((part) => part.toLowerCase());
      const ofGoal = member.startsWith("goalmet");
      if (!ofGoal) target.passReads.add(member);
      if (["previous", "current", "*"].includes(member) && inner === "variables") target.passReads.add(everyVariable);
      if (member !== "*" && !ofGoal) continue;
    }
    if (!except?.has(name)) target.reads.add(name);
  }
}

/** Derives each list of steps' graph once, in time that grows with its length. */
export function createPlanner(
  language: ConditionLanguage,
  experts: Record<string, Expert>,
  sequential = false,
): Planner {
  const condition = memoised((text: string | undefined) => (text?.trim() ? language.compile(text) : always));
  const readBy = (text: string | undefined): Reference[] => {
    try {
      return conditionReferences(condition(text), []);
    } catch {
      // `checkManifest` reports it, with its place.
      return [];
    }
  };

  const pass = memoised((step: LoopStep) => {
    const body = block(step.steps);
    const bound = new Set(boundNames(step).map((name) => name.toLowerCase()));
    const result = step.loop.resultVariable?.toLowerCase();
    const summary = { reads: new Set<string>(), writes: new Set<string>(), passReads: new Set(body.passReads) };
    addAll(summary.reads, body.reads, bound);
    addAll(summary.writes, result ? [...body.writes, result] : body.writes, bound);
    addReferences(summary, readBy(step.loop.condition), bound);
    addReferences(summary, readBy(step.loop.goal), new Set([...bound, ...body.surelyWrites, result ?? ""]));
    return summary;
  });

  const inherits = memoised((manifest: Manifest) => {
    const declared = (manifest.variables ?? []).map(({ key }) => key.toLowerCase());
    return new Set([...declared, ...block(manifest.steps).reads]);
  });

  function hasEffects(step: Step): boolean {
    if (step.type === "loop") return block(step.steps).barrier || pass(step).passReads.has(everyVariable);
    if (step.type === "sub-run") return step.manifest !== undefined && block(step.manifest.steps).barrier;
    if (step.type !== "prompt") return true;
    if (step.mode === "code" || step.tools?.length) return true;
    const expert = step.expert !== undefined && Object.hasOwn(experts, step.expert) ? experts[step.expert] : undefined;
    return !!expert && [expert.tools, expert.delegates, Object.keys(expert.skills)].some(({ length }) => length > 0);
  }

  function describe(step: Step, index: number): StepNode {
    const node: StepNode = {
      step,
      index,
      barrier: sequential || hasEffects(step),
      writers: new Map(),
      after: [],
      reads: new Set(),
      writes: new Set(),
      passReads: new Set(),
    };
    addReferences(node, readBy(step.when));
    addReferences(node, ownReferences(step));
    if (step.outputVariable) node.writes.add(step.outputVariable.toLowerCase());
    if (step.type === "loop") {
      addAll(node.reads, pass(step).reads);
      addAll(node.writes, pass(step).writes);
      if (step.loop.goal) node.writes.add(loopVariable);
    } else if (step.type === "sub-run" && step.manifest && !step.variableMappings) {
      addAll(node.reads, inherits(step.manifest));
    }
    return node;
  }

  const block: (steps: Step[]) => Block = memoised((steps) => {
    const result: Block = {
      ...{ nodes: steps.map(describe), segments: [], barrier: false },
      ...{ reads: new Set(), writes: new Set(), surelyWrites: new Set(), passReads: new Set() },
    };
    let segment: StepNode[] = [];
    let writers = new Map<string, StepNode>();
    let byId = new Map<string, StepNode>();
    for (const node of result.nodes) {
      if (node.barrier || segment.length === 0 || segment[0]?.barrier) {
        [segment, writers, byId] = [[], new Map(), new Map()];
        result.segments.push(segment);
      }
      for (const name of [...node.reads, ...node.writes]) {
        const writer = writers.get(name);
        if (writer) node.writers.set(name, writer);
      }
      if (node.step.after) node.after = node.step.after.flatMap((id) => byId.get(id) ?? []);
      for (const name of node.writes) writers.set(name, node);
      byId.set(node.step.id, node);
      segment.push(node);

      const { when, outputVariable } = node.step;
      addAll(result.reads, node.reads, result.surelyWrites);
      addAll(result.writes, node.writes);
      addAll(result.passReads, node.passReads);
      if (outputVariable && !when?.trim()) result.surelyWrites.add(outputVariable.toLowerCase());
      result.barrier ||= node.barrier;
    }
    return result;
  });

  return { block, pass, inherits, condition };
}
