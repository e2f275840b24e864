import type { Condition, ConditionLanguage, Expert, LoopStep, Manifest, Step } from "@reins/core";
import { kindOf } from "./kinds.ts";
import { type Block, boundNames, everyVariable, type Planner, type StepNode } from "./plan.ts";
import { conditionReferences, type Reference } from "./references.ts";
import { loopVariable } from "./variables.ts";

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

/** Works out which steps depend on which. Each list of steps is analysed once, in time that grows with its length. */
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

  function describe(step: Step, index: number): StepNode {
    const kind = kindOf(step);
    const node: StepNode = {
      step,
      index,
      barrier: sequential || kind.isBarrier(step, planner, experts),
      writers: new Map(),
      after: [],
      reads: new Set(),
      writes: new Set(),
      passReads: new Set(),
    };
    addReferences(node, readBy(step.when));
    addReferences(node, kind.references(step));
    if (step.outputVariable) node.writes.add(step.outputVariable.toLowerCase());
    const inner = kind.innerVariables?.(step, planner);
    addAll(node.reads, inner?.reads ?? []);
    addAll(node.writes, inner?.writes ?? []);
    return node;
  }

  const block: (steps: Step[]) => Block = memoised((steps) => {
    const result: Block = {
      nodes: steps.map(describe),
      segments: [],
      barrier: false,
      reads: new Set(),
      writes: new Set(),
      surelyWrites: new Set(),
      passReads: new Set(),
    };
    let segment: StepNode[] = [];
    let writers = new Map<string, StepNode>();
    let byId = new Map<string, StepNode>();
    for (const node of result.nodes) {
      if (node.barrier || segment.length === 0 || segment[0]?.barrier) {
        segment = [];
        writers = new Map();
        byId = new Map();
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

  const planner: Planner = { block, pass, inherits, condition };
  return planner;
}
