// Replaces the invalid parts of a manifest with placeholders, so that later checks can still report on the rest.
import {
  isJsonObject,
  type Json,
  type JsonObject,
  type Manifest,
  manifestSchema,
  nearestName,
  stepSchema,
} from "@reins/core";
import { nearestKey } from "./schema.ts";

const placeholder = "(unreadable)";
const placeholderStep = { id: placeholder, type: "prompt", prompt: placeholder };
const placeholderManifest = { schemaVersion: "1.0", steps: [placeholderStep] };
/** The least that each type of step needs. */
const skeletons: Record<string, JsonObject> = {
  prompt: {},
  approval: { prompt: placeholder },
  webhook: { url: "https://unreadable.invalid/" },
  code: { language: "node", code: placeholder },
  script: { code: "return null" },
  loop: { loop: {}, steps: [placeholderStep] },
  "sub-run": {},
  tool: { tool: placeholder },
};
/** Keys whose loss would make correct parts of the manifest look wrong, so a misspelling is read as meant. */
const vitalKeys = [
  "id",
  "type",
  "steps",
  "variables",
  "connections",
  "outputVariable",
  "loop",
  "source",
  "itemVariable",
  "indexVariable",
  "resultVariable",
  "key",
  "value",
];

/** The readable part of a manifest that failed its schema. Every step keeps its index. */
export function salvage(data: unknown): Manifest | undefined {
  return isJsonObject(data) ? manifestSchema.safeParse(salvageManifest(data)).data : undefined;
}

function salvageManifest(data: Json): JsonObject {
  const { steps, variables, ...fields } = correctKeys(data);
  const validFields = keepValid(placeholderManifest, fields, fitsManifest);
  return { ...validFields, variables: salvageVariables(variables), steps: salvageSteps(steps) };
}

function salvageVariables(variables: Json | undefined): Json {
  if (isJsonObject(variables)) {
    const entries: [string, Json][] = [];
    for (const [key, entry] of Object.entries(variables)) {
      const candidates = [entry, { type: "json" }];
      const valid = candidates.find((value) => fitsManifest({ variables: { [key]: value } }));
      if (valid !== undefined) entries.push([key, valid]);
    }
    return Object.fromEntries(entries);
  }
  return (Array.isArray(variables) ? variables : []).map((entry, index) =>
    keepValid({ key: `${placeholder}${index}`, type: "json" }, correctKeys(entry), (variable) =>
      fitsManifest({ variables: [variable] }),
    ),
  );
}

function salvageSteps(steps: Json | undefined): Json[] {
  return Array.isArray(steps) && steps.length > 0 ? steps.map(salvageStep) : [placeholderStep];
}

function salvageStep(data: Json, index: number): Json {
  if (fitsStep(data)) return data;
  const { type: writtenType, steps, manifest, loop, ...fields } = correctKeys(data);
  const guessed = nearestName(String(writtenType), Object.keys(skeletons)) ?? (steps ? "loop" : "prompt");
  const type = guessed === "tool" && typeof fields.tool !== "string" ? "prompt" : guessed;
  const step = keepValid({ id: `${placeholder}${index}`, type, ...skeletons[type] }, fields, fitsStep);
  if (type === "prompt" && !step.prompt && !step.messages) step.prompt = placeholder;
  if (type === "sub-run" && (manifest || !step.manifestRef)) step.manifest = salvageManifest(manifest ?? null);
  if (type === "loop") {
    step.loop = keepValid({}, correctKeys(loop), (settings) => fitsStep({ ...step, loop: settings }));
    step.steps = salvageSteps(steps);
  }
  return step;
}

/** The skeleton, plus each field that is valid when it alone is added. */
function keepValid(skeleton: JsonObject, fields: JsonObject, fits: (candidate: JsonObject) => boolean): JsonObject {
  const valid = Object.entries(fields).filter(([key, value]) => fits({ ...skeleton, [key]: value }));
  return { ...skeleton, ...Object.fromEntries(valid) };
}

function correctKeys(data: Json | undefined): JsonObject {
  if (!isJsonObject(data)) return {};
  const corrected = Object.entries(data).map(([key, value]) => [nearestKey(key, vitalKeys) ?? key, value]);
  return { ...Object.fromEntries(corrected), ...data };
}

function fitsStep(step: Json): boolean {
  return stepSchema.safeParse(step).success;
}

function fitsManifest(fields: JsonObject): boolean {
  return manifestSchema.safeParse({ ...placeholderManifest, ...fields }).success;
}
