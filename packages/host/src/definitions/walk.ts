import type { ConnectionBinding, Manifest, Step } from "@reins/core";

export interface Visit {
  step: Step;
  path: (string | number)[];
  /** The manifest that holds it, with the model that it inherits. */
  manifest: Manifest;
  manifestPath: (string | number)[];
  connections: ConnectionBinding[][];
}

/** Every step of a manifest, those of loops and sub-runs included, in order. */
export function* stepsOf(
  manifest: Manifest,
  manifestPath: Visit["path"] = [],
  outer: ConnectionBinding[][] = [],
): Generator<Visit> {
  const connections = [manifest.connections ?? [], ...outer];
  function* within(steps: Step[], base: Visit["path"]): Generator<Visit> {
    for (const [index, step] of steps.entries()) {
      const path = [...base, "steps", index];
      yield { step, path, manifest, manifestPath, connections };
      if (step.type === "loop") yield* within(step.steps, path);
      if (step.type !== "sub-run" || !step.manifest) continue;
      yield* stepsOf(
        { ...step.manifest, model: step.manifest.model ?? manifest.model },
        [...path, "manifest"],
        connections,
      );
    }
  }
  yield* within(manifest.steps, manifestPath);
}
