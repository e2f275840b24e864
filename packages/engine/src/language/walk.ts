import type { ConnectionBinding, Manifest, Step } from "@reins/core";
import { childrenOf } from "./kinds.ts";

export interface Visit {
  step: Step;
  path: (string | number)[];
  /** The manifest that holds it, with the model that it inherits. */
  manifest: Manifest;
  manifestPath: (string | number)[];
  connections: ConnectionBinding[][];
  /** A step around it has `worktree: true`. */
  inWorktree: boolean;
}

/** Every step of a manifest, those of loops and sub-runs included, in order. */
export function* stepsOf(
  manifest: Manifest,
  manifestPath: Visit["path"] = [],
  outer: ConnectionBinding[][] = [],
  isWorktree = false,
): Generator<Visit> {
  const connections = [manifest.connections ?? [], ...outer];
  function* within(steps: Step[], base: Visit["path"], inWorktree: boolean): Generator<Visit> {
    for (const [index, step] of steps.entries()) {
      const path = [...base, "steps", index];
      yield { step, path, manifest, manifestPath, connections, inWorktree };

      const children = childrenOf(step);
      const hasWorktree = inWorktree || ("worktree" in step && step.worktree === true);
      if (children?.manifest) {
        const model = children.manifest.model ?? manifest.model;
        yield* stepsOf({ ...children.manifest, model }, [...path, "manifest"], connections, hasWorktree);
      } else if (children) {
        yield* within(children.steps, path, hasWorktree);
      }
    }
  }
  yield* within(manifest.steps, manifestPath, isWorktree);
}

/** These steps and all inside them that belong to the same manifest, in order. A sub-run's steps do not. */
export function flatten(steps: Step[]): Step[] {
  return steps.flatMap((step) => {
    const children = childrenOf(step);
    return children && !children.manifest ? [step, ...flatten(children.steps)] : [step];
  });
}
