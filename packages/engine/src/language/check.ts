import { didYouMean, type LoopStep, type Manifest, type Problem, type Step, type SubRunStep } from "@reins/core";
import { describeType, describeValue, fitsType, requiredVariables } from "./inputs.ts";
import { kindOf } from "./kinds.ts";
import { boundNames, type Planner } from "./plan.ts";
import { conditionReferences, type FieldPath, type Reference } from "./references.ts";
import { type Reporter, reportThrown } from "./reporter.ts";
import { loopVariable } from "./variables.ts";
import { flatten } from "./walk.ts";

/** Each variable's spelling, by its name in lower case. */
type Known = Map<string, string>;

/** Suggestions compare with every known name, so a manifest full of mistakes gets only this many. */
const maxSuggestions = 50;

/** All that is wrong with a manifest that its schema cannot see, with the path of each. */
export function checkManifest(root: Manifest, planner: Planner, maxDepth: number): Problem[] {
  const problems: Problem[] = [];
  /** How many loops enclose the step being checked, counting those of the manifests above it. */
  let loops = 0;
  const suggest = (name: string, names: Iterable<string>): string | undefined =>
    problems.length < maxSuggestions ? didYouMean(name, names) : undefined;
  const reporterAt = (base: FieldPath): Reporter => ({
    error: (field, message, hint) => problems.push({ severity: "error", path: [...base, ...field], message, hint }),
    warn: (field, message, hint) => problems.push({ severity: "warning", path: [...base, ...field], message, hint }),
  });

  function checkReferences(references: Reference[], known: Known, report: Reporter): void {
    for (const { parts, field, via } of references) {
      const name = parts[0] ?? "";
      const spelling = known.get(name.toLowerCase());
      if (spelling === undefined) {
        const hint = suggest(name, known.values()) ?? "Declare it under `variables`, or write it in an earlier step.";
        report[via === "template" ? "error" : "warn"](field, `No variable "${name}" is known here.`, hint);
      } else if (via === "condition" && spelling !== name) {
        report.warn(field, `In a condition, case matters: "${name}" is not "${spelling}".`);
      }
    }
  }

  function checkCondition(text: string | undefined, field: FieldPath, known: Known, report: Reporter): void {
    const check = (): void => {
      const condition = planner.condition(text);
      for (const warning of condition.warnings) report.warn(field, warning);
      checkReferences(conditionReferences(condition, field), known, report);
    };
    if (text !== undefined) reportThrown(field, check, report);
  }

  function checkLoop(step: LoopStep, path: FieldPath, known: Known, depth: number): void {
    const report = reporterAt(path);
    const { loop } = step;
    const pass = planner.pass(step);
    // A pass sees what the one before it wrote, so all that the body writes is known throughout it.
    for (const name of writtenIn(step)) known.set(name.toLowerCase(), name);
    const scoped = [...boundNames(step), loopVariable].map((name) => [name, known.get(name.toLowerCase())] as const);
    for (const [name] of scoped) known.set(name.toLowerCase(), name);
    checkCondition(loop.condition, ["loop", "condition"], known, report);
    loops++;
    checkSteps(step.steps, [...path, "steps"], known, depth, "loop");
    loops--;
    checkCondition(loop.goal, ["loop", "goal"], known, report);
    for (const [name, outer] of scoped) {
      if (outer) known.set(name.toLowerCase(), outer);
      else known.delete(name.toLowerCase());
    }
    if (loop.goal) known.set(loopVariable, loopVariable);

    if (loop.goal && !loop.source && !loop.maxIterations) {
      report.warn(["loop", "goal"], "Without `maxIterations` or `source`, this loop makes one pass.");
    }
    if (loop.delimiter && !loop.source) report.warn(["loop", "delimiter"], "This has no effect without `source`.");
    if ((loop.concurrency ?? 1) === 1) return;
    // What makes a pass depend on the one before it.
    const ordered: string[] = [];
    if (loop.goal) ordered.push("a goal");
    for (const name of ["previous", "outputs"]) {
      if (pass.passReads.has(name) || pass.passReads.has("*")) ordered.push(`loop.${name}`);
    }
    for (const name of pass.reads) {
      if (pass.writes.has(name)) ordered.push(`"${known.get(name)}", which one pass can carry to the next`);
    }
    if (ordered.length === 0) return;
    report.error(
      ["loop", "concurrency"],
      `These passes cannot overlap: they use ${ordered.join(" and ")}.`,
      "Remove `concurrency`, or make the passes independent.",
    );
  }

  function checkSubRun(step: SubRunStep, path: FieldPath, known: Known, depth: number): void {
    if (!step.manifest) return;
    const report = reporterAt(path);
    if (depth >= maxDepth) {
      report.error([], `Sub-runs are nested more than ${maxDepth} deep.`, "Flatten them, or raise limits.maxDepth.");
      return;
    }
    const passed: Known = step.variableMappings ? spellings(Object.keys(step.variableMappings)) : new Map(known);
    passed.delete(loopVariable);
    for (const { key } of requiredVariables(step.manifest, planner)) {
      if (passed.has(key.toLowerCase())) continue;
      report.error([], `The sub-run needs the variable "${key}".`, "Give it one in `variableMappings`.");
    }
    checkOne(step.manifest, [...path, "manifest"], passed, depth + 1);
  }

  function checkSteps(steps: Step[], base: FieldPath, known: Known, depth: number, parent: "manifest" | "loop"): void {
    const earlier = new Set<string>();
    steps.forEach((step, index) => {
      const path = [...base, index];
      const report = reporterAt(path);
      if (earlier.has(step.id)) report.error(["id"], `Duplicate step id "${step.id}".`, "Give each step its own id.");
      for (const [at, id] of (step.after ?? []).entries()) {
        if (earlier.has(id)) continue;
        const hint = suggest(id, earlier) ?? "A step can wait only for a sibling above it.";
        report.error(["after", at], `No earlier step has the id "${id}".`, hint);
      }
      if (parent === "loop" && step.includeInFinalOutput) {
        report.warn(["includeInFinalOutput"], "This has no effect inside a loop.", "Put it on the loop.");
      }
      if (step.extensions) report.warn(["extensions"], "Reins defines no extensions, so these have no effect.");
      const kind = kindOf(step);
      kind.check?.(step, report, loops > 0);
      checkCondition(step.when, ["when"], known, report);
      checkReferences(kind.references(step), known, report);
      if (step.type === "loop") checkLoop(step, path, known, depth);
      if (step.type === "sub-run") checkSubRun(step, path, known, depth);
      if (step.outputVariable) known.set(step.outputVariable.toLowerCase(), step.outputVariable);
      earlier.add(step.id);
    });
  }

  function checkOne(manifest: Manifest, base: FieldPath, known: Known, depth: number): void {
    const report = reporterAt(base);
    const declared = new Set<string>();
    for (const [index, { key, type, value }] of (manifest.variables ?? []).entries()) {
      if (declared.has(key.toLowerCase())) {
        report.error(["variables", index], `"${key}" is declared twice; case does not count.`);
      }
      if (value !== undefined && value !== null && !fitsType(value, type)) {
        report.error(
          ["variables", index, "value"],
          `"${key}" must be ${describeType(type)}, but its default is ${describeValue(value)}.`,
        );
      }
      declared.add(key.toLowerCase());
      known.set(key.toLowerCase(), key);
    }
    const aliases = new Set<string>();
    for (const [index, { ref, alias = ref }] of (manifest.connections ?? []).entries()) {
      if (aliases.has(alias)) {
        report.error(["connections", index], `Two connections are called "${alias}".`, "Give one an `alias`.");
      }
      aliases.add(alias);
    }
    if (manifest.extensions) report.warn(["extensions"], "Reins defines no extensions, so these have no effect.");
    const declaredSteps = flatten(manifest.steps).length;
    const most = manifest.limits?.maxSteps ?? Infinity;
    if (declaredSteps > most) {
      report.error(["limits", "maxSteps"], `The manifest declares ${declaredSteps} steps, more than ${most}.`);
    }
    checkSteps(manifest.steps, [...base, "steps"], known, depth, "manifest");
  }

  checkOne(root, [], new Map(), 0);
  return problems;
}

function spellings(names: string[]): Known {
  return new Map(names.map((name) => [name.toLowerCase(), name]));
}

/** The variables that a loop's passes write, as they are spelt. */
function writtenIn(loop: LoopStep): string[] {
  const inside = flatten(loop.steps);
  const outputs = inside.flatMap((step) => step.outputVariable ?? []);
  const results = [...inside, loop].flatMap((step) => (step.type === "loop" && step.loop.resultVariable) || []);
  return [...outputs, ...results];
}
