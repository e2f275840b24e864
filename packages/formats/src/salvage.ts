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

const filler = "(unreadable)";
const fillerStep = { id: filler, type: "prompt", prompt: filler };
const fillerManifest = { schemaVersion: "1.0", steps: [fillerStep] };
/** The least that each type of step needs. */
const skeletons: Record<string, JsonObject> = {
  prompt: {},
  approval: { prompt: filler },
  webhook: { url: "https://unreadable.invalid/" },
  code: { language: "node", code: filler },
  script: { code: "return null" },
  loop: { loop: {}, steps: [fillerStep] },
  "sub-run": {},
  tool: { tool: filler },
};
/** Keys whose loss would make correct parts of the manifest look wrong, so a misspelling is read as meant. */
const vitalKeys =
  "id type steps variables connections outputVariable loop source itemVariable indexVariable resultVariable key value".split(
    " ",
  );

/** The readable part of a manifest that failed its schema. Every step keeps its index. */
export function salvage(data: unknown): Manifest | undefined {
  return isJsonObject(data) ? manifestSchema.safeParse(salvageManifest(data)).data : undefined;
}

function salvageManifest(data: Json): JsonObject {
  const { steps, variables, ...fields } = respell(data);
  const kept = keepValid(fillerManifest, fields, fitsManifest);
  return { ...kept, variables: salvageVariables(variables), steps: salvageSteps(steps) };
}

function salvageVariables(variables: Json | undefined): Json {
  if (isJsonObject(variables)) {
    const entries = Object.entries(variables).flatMap(([key, entry]) =>
      [entry, { type: "json" }]
        .filter((value) => fitsManifest({ variables: { [key]: value } }))
        .slice(0, 1)
        .map((value) => [key, value]),
    );
    return Object.fromEntries(entries);
  }
  return (Array.isArray(variables) ? variables : []).map((entry, index) =>
    keepValid({ key: `${filler}${index}`, type: "json" }, respell(entry), (one) => fitsManifest({ variables: [one] })),
  );
}

function salvageSteps(steps: Json | undefined): Json[] {
  return Array.isArray(steps) && steps.length > 0 ? steps.map(salvageStep) : [fillerStep];
}

function salvageStep(data: Json, index: number): Json {
  if (fitsStep(data)) return data;
  const { type: written, steps, manifest, loop, ...fields } = respell(data);
  const guessed = nearestName(String(written), Object.keys(skeletons)) ?? (steps ? "loop" : "prompt");
  const type = guessed === "tool" && typeof fields.tool !== "string" ? "prompt" : guessed;
  const step = keepValid({ id: `${filler}${index}`, type, ...skeletons[type] }, fields, fitsStep);
  if (type === "prompt" && !step.prompt && !step.messages) step.prompt = filler;
  if (type === "sub-run" && (manifest || !step.manifestRef)) step.manifest = salvageManifest(manifest ?? null);
  if (type === "loop") {
    step.loop = keepValid({}, respell(loop), (settings) => fitsStep({ ...step, loop: settings }));
    step.steps = salvageSteps(steps);
  }
  return step;
}

function keepValid(skeleton: JsonObject, fields: JsonObject, fits: (candidate: JsonObject) => boolean): JsonObject {
  const valid = Object.entries(fields).filter(([key, value]) => fits({ ...skeleton, [key]: value }));
  return { ...skeleton, ...Object.fromEntries(valid) };
}

function respell(data: Json | undefined): JsonObject {
  if (!isJsonObject(data)) return {};
  const respelt = Object.entries(data).map(([key, value]) => [nearestKey(key, vitalKeys) ?? key, value]);
  return { ...Object.fromEntries(respelt), ...data };
}

function fitsStep(step: Json): boolean {
  return stepSchema.safeParse(step).success;
}

function fitsManifest(fields: JsonObject): boolean {
  return manifestSchema.safeParse({ ...fillerManifest, ...fields }).success;
}
