// Works out, without running a manifest, which of its steps can come to hold both labels and send data out.
import { resolve } from "node:path";
import { labelRules, webhookTool } from "@reins/authority";
import {
  describeTrail,
  isJsonObject,
  type Label,
  type LabelTrail,
  type LoopStep,
  type Manifest,
  type Problem,
  type Step,
  type SubRunStep,
} from "@reins/core";
import {
  codeReads,
  isClosedSchema,
  joinLabels,
  kindOf,
  labelNames,
  splitPath,
  through,
  variablesNamedBy,
} from "@reins/engine";
import type { Examined } from "../definitions/examine.ts";
import { placeOf } from "../setup/confinement.ts";
import type { Parts } from "../setup/parts.ts";
import { type PossibleTool, possibleToolsFinder } from "./forecast-tools.ts";
import { initialLabels, privateAmong } from "./initial.ts";

type Labels = LabelTrail[];

interface Place {
  manifest: Manifest;
  /** Where the step or the list of steps is in the manifest. */
  path: (string | number)[];
  /** What each variable may hold, by its name in lower case. */
  variables: Map<string, Labels>;
  steeredBy: Labels;
  /** The steps here may be skipped, and then leave a variable as it was. */
  isOptional: boolean;
}

function canTakeSignal(step: Step): boolean {
  if (step.type === "wait") return step.signal !== undefined;
  return step.type === "script" && /\bwaitFor\b/.test(step.code);
}

/** Assumes that every condition can go either way, and that a model can call all its tools in any order. */
export async function forecastFlows(
  parts: Parts,
  examined: Examined & { manifest: Manifest },
  given: Record<string, Label[]> | undefined,
): Promise<Problem[]> {
  const { planner, experts, locate } = examined;
  const { policy } = parts.settings;
  const toolsOf = await possibleToolsFinder(parts, experts);
  const webhook: PossibleTool = {
    id: "a webhook",
    result: labelRules(policy).resultOf(webhookTool),
    sends: true,
    readsFiles: false,
    writesFiles: false,
  };
  const warnings = new Map<string, Problem>();
  /** What any file, and any artifact, may hold by now. */
  let files: Labels = [];
  let artifacts: Labels = [];

  function read({ variables }: Place, paths: string[][]): Labels {
    const isCounter = ([name, member = ""]: string[]): boolean => name === "loop" && /^(index|iteration)$/.test(member);
    const names = paths.filter((path) => !isCounter(path)).map(([name = ""]) => name);
    return joinLabels(...names.map((name) => through(variables.get(name.toLowerCase()), `variable ${name}`)));
  }
  const everyVariable = (place: Place): string[][] => [...place.variables.keys()].map((name) => [name]);
  const readByCondition = (place: Place, text: string | undefined): Labels =>
    read(place, planner.condition(text).reads);

  function write({ variables, isOptional }: Place, name: string | undefined, labels: Labels): void {
    const key = name?.toLowerCase();
    if (key !== undefined) variables.set(key, joinLabels(labels, isOptional ? variables.get(key) : []));
  }

  /** The variables that a step's code can take, besides those of its templates. */
  function takenByCode(step: Step, place: Place): string[][] {
    if (step.type === "script") {
      // `vars.valueOf` and its like name no variable.
      const named = variablesNamedBy(step.code, (name) => !(name in Object.prototype));
      return named?.map((name) => [name]) ?? everyVariable(place);
    }
    const takesAll = step.type === "code" ? codeReads(step).variables : step.type === "prompt" && step.mode === "code";
    return takesAll ? everyVariable(place) : [];
  }

  async function canReadPrivateFile(step: Step): Promise<boolean> {
    const path = step.type === "tool" && step.tool === "read" && isJsonObject(step.input) ? step.input.path : undefined;
    const isKnown = typeof path === "string" && !path.includes("{{") && !path.startsWith("~");
    if (!isKnown) return Boolean(policy.labels?.privatePaths?.length);
    return (await privateAmong(parts, [resolve(placeOf(parts.settings).workspace, path)])).length > 0;
  }

  /** Gives all that a step with no steps inside can come to hold. */
  async function visitLeaf(step: Step, place: Place): Promise<Labels> {
    const tools = step.type === "webhook" ? [webhook] : toolsOf(step, place.manifest);
    const trail = (label: Label, source: string): LabelTrail => ({ label, source, path: step.id, via: [] });
    const references = kindOf(step)
      .references(step)
      .map(({ parts }) => parts);
    const reader = tools.find(({ readsFiles }) => readsFiles);
    const readsArtifacts =
      reader !== undefined ||
      (step.type === "code" && codeReads(step).files) ||
      (step.type === "prompt" && step.messages?.some(({ content }) => content.some((part) => "artifact" in part)));
    const input = joinLabels(
      place.steeredBy,
      read(place, [...references, ...takenByCode(step, place)]),
      reader && through(files, "a file"),
      reader && (await canReadPrivateFile(step)) ? [trail("private", `a private file, read by ${reader.id}`)] : [],
      readsArtifacts ? through(artifacts, "an artifact") : [],
    );
    const held = joinLabels(
      input,
      canTakeSignal(step) ? [trail("untrusted", "a signal")] : [],
      ...tools.map(({ id, result }) => result.map((label) => trail(label, id))),
    );
    const running = tools.flatMap(({ id, whileRunning = [] }) => whileRunning.map((label) => trail(label, id)));

    // A step that makes one call has not seen its result when it sends.
    const whenSending = step.type === "tool" || step.type === "webhook" ? joinLabels(input, running) : held;
    const senders = tools.filter(({ sends }) => sends).map(({ id }) => id);
    if (senders.length > 0 && labelNames(whenSending).length === 2) warn(step, place, senders, whenSending);
    if (tools.some(({ writesFiles }) => writesFiles)) files = joinLabels(files, held);
    if (step.type === "code") artifacts = joinLabels(artifacts, held);
    return step.type === "approval" ? place.steeredBy : held;
  }

  function warn({ id }: Step, { path }: Place, senders: string[], labels: Labels): void {
    const trails = labels.map(describeTrail).join("; ");
    warnings.set(path.join("/"), {
      severity: "warning",
      path,
      message: `The step "${id}" can come to hold both labels, and then asks before ${senders.join(" or ")} sends (${trails}).`,
      hint: "Read the untrusted text in a step of its own, whose outputSchema has only enums, booleans and numbers.",
    });
  }

  /** Goes through the passes until another would add no label anywhere. */
  async function visitLoop(step: LoopStep, place: Place): Promise<Labels> {
    const { loop, steps } = step;
    const { variables } = place;
    const source = read(place, loop.source === undefined ? [] : [splitPath(loop.source)]);
    const bound = [loop.itemVariable ?? "item", loop.indexVariable ?? "index"].map((name) => name.toLowerCase());
    const shadowed = bound.map((name) => variables.get(name) ?? []);
    const inner = { ...place, path: [...place.path, "steps"], isOptional: true };
    const seesVariables = planner.pass(step).passReads.has("previous.variables");
    let output = source;
    const countLabels = (): number =>
      [files, artifacts, output, inner.steeredBy, ...variables.values()].flatMap(labelNames).length;
    let count: number;
    do {
      count = countLabels();
      for (const [at, name] of bound.entries()) variables.set(name, at === 0 ? source : []);
      inner.steeredBy = joinLabels(inner.steeredBy, readByCondition(inner, loop.condition));
      const passed = joinLabels(...(await visitBlock(steps, inner)));
      write(inner, loop.resultVariable, passed);
      write(inner, "loop", joinLabels(passed, seesVariables ? read(inner, everyVariable(inner)) : []));
      inner.steeredBy = joinLabels(inner.steeredBy, readByCondition(inner, loop.goal));
      write(inner, "loop", inner.steeredBy);
      output = joinLabels(output, passed, inner.steeredBy);
      for (const [at, name] of bound.entries()) variables.set(name, shadowed[at] ?? []);
    } while (countLabels() !== count);
    return output;
  }

  async function visitSubRun({ manifest, variableMappings }: SubRunStep, place: Place): Promise<Labels> {
    if (!manifest) return [];
    const mapped = Object.entries(variableMappings ?? {}).map(
      ([name, path]) => [name.toLowerCase(), read(place, [splitPath(path)])] as const,
    );
    const variables = new Map(variableMappings ? mapped : place.variables);
    const inner = { ...place, manifest, variables, path: [...place.path, "manifest", "steps"], isOptional: false };
    return joinLabels(...(await visitBlock(manifest.steps, inner)));
  }

  /** Gives what the output of each step can hold. */
  async function visitBlock(steps: Step[], outer: Place): Promise<Labels[]> {
    const outputs: Labels[] = [];
    for (const [index, step] of steps.entries()) {
      const place = {
        ...outer,
        path: [...outer.path, index],
        steeredBy: joinLabels(outer.steeredBy, readByCondition(outer, step.when)),
        isOptional: outer.isOptional || step.when !== undefined,
      };
      let held: Labels;
      if (step.type === "loop") held = await visitLoop(step, place);
      else if (step.type === "sub-run") held = await visitSubRun(step, place);
      else held = await visitLeaf(step, place);

      // An error is text, whatever the schema of the answer that it stands for.
      const isConfined = step.type === "prompt" && isClosedSchema(step.outputSchema) && step.onError !== "continue";
      const output = isConfined ? held.filter(({ label }) => label !== "untrusted") : held;
      write(place, step.outputVariable, output);
      outputs.push(output);
    }
    return outputs;
  }

  const { manifest, run } = examined;
  const fromFiles = run ? [{ paths: [run.file], names: Object.keys(run.variables) }] : [];
  const { variables = {} } = (await initialLabels(parts, undefined, given, fromFiles)) ?? {};
  await visitBlock(manifest.steps, {
    manifest,
    path: ["steps"],
    variables: new Map(Object.entries(variables).map(([name, labels]) => [name.toLowerCase(), labels])),
    steeredBy: [],
    isOptional: false,
  });
  return [...warnings.values()].map(locate);
}
