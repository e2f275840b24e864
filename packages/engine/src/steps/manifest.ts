import { type JsonObject, ReinsError, type Step, type SubRunStep } from "@reins/core";
import { childFrame, type Frame, inOwnWorktree } from "../context/frame.ts";
import { joinLabels } from "../labels/sets.ts";
import { defaultsOf, describeType, describeValue, fitsType, requiredVariables } from "../language/inputs.ts";
import { splitPath, type VariableLabels, Variables } from "../language/variables.ts";
import { checkSize } from "./output.ts";
import { type Outcome, runBlock } from "./schedule.ts";
import type { Produced } from "./tries.ts";

/** Runs the frame's manifest, and gives its result. */
export async function runManifest(frame: Frame, given: JsonObject, labels?: VariableLabels): Promise<Produced> {
  const { steps } = frame.manifest;
  const variables = new Variables();
  variables.assign({ ...defaultsOf(frame.manifest), ...given }, labels);
  const outcomes = await runBlock(frame, steps, variables);
  const result = resultOf(steps, outcomes);
  checkSize(frame, result.output, "The result");
  return result;
}

/** The outputs marked `includeInFinalOutput`, as a list if there are several. With none marked, the last output. */
function resultOf(steps: Step[], outcomes: Outcome[]): Produced {
  const marked: Produced[] = [];
  let last: Produced = { output: null, labels: [] };
  for (const [index, { output, labels = [] }] of outcomes.entries()) {
    if (output === undefined) continue;
    last = { output, labels };
    if (steps[index]?.includeInFinalOutput) marked.push(last);
  }
  if (marked.length <= 1) return marked[0] ?? last;
  return {
    output: marked.map(({ output }) => output),
    labels: joinLabels(marked.flatMap(({ labels = [] }) => labels)),
  };
}

export async function runSubRun(frame: Frame, step: SubRunStep, parent: Variables): Promise<Produced> {
  const { manifest, variableMappings } = step;
  if (!manifest) throw new ReinsError("INVALID_INPUT", `The manifest of the sub-run "${step.id}" was not loaded.`);
  const passed = variableMappings
    ? Object.entries(variableMappings).map(([key, path]) => [key, parent.lookup(path)] as const)
    : Object.entries(parent.all());
  const declared = new Map(manifest.variables?.map((variable) => [variable.key.toLowerCase(), variable]));
  const given: JsonObject = {};
  const labels: VariableLabels = {};
  for (const [name, value] of passed) {
    if (value === undefined) continue;
    const { key = name, type } = declared.get(name.toLowerCase()) ?? {};
    if (type && value !== null && !fitsType(value, type)) {
      const needs = `"${key}" to be ${describeType(type)}, but it is ${describeValue(value)}`;
      throw new ReinsError("INVALID_VARIABLE", `The sub-run "${step.id}" needs ${needs}.`);
    }
    given[key] = value;
    if (frame.labels) {
      labels[key] = parent.labelsOf(variableMappings ? splitPath(variableMappings[name] ?? "") : [name]);
    }
  }
  const missing = requiredVariables(manifest, frame.run.planner).find(({ key }) => !Object.hasOwn(given, key));
  if (missing) throw new ReinsError("INVALID_VARIABLE", `The sub-run "${step.id}" got no value for "${missing.key}".`);

  const connections = [manifest.connections ?? [], ...frame.connections];
  const inherited = { ...manifest, model: manifest.model ?? frame.manifest.model };
  const child = { ...childFrame(frame), manifest: inherited, connections, inLoop: false };
  return runManifest(step.worktree ? await inOwnWorktree(child) : child, given, labels);
}
