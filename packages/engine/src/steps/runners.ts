import type { Json, Step } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import type { Scope } from "../journal/scope.ts";
import type { StepOf } from "../language/kind.ts";
import type { Variables } from "../language/variables.ts";
import { runApproval } from "./approval.ts";
import { runCode } from "./code.ts";
import { runLoop } from "./loop.ts";
import { runSubRun } from "./manifest.ts";
import { runPrompt } from "./prompt.ts";
import { runScript, runTool } from "./tool.ts";
import type { Produced } from "./tries.ts";
import { runWait } from "./wait.ts";
import { runWebhook } from "./webhook.ts";

/** Makes one try at a step. `abandoned` is where the last try ran, if this one starts from nothing. */
type Runner<Kind extends Step, Result = Produced> = (
  frame: Frame,
  step: Kind,
  variables: Variables,
  abandoned: Scope | undefined,
) => Promise<Result>;

/** For a kind of step that gives an output and sets no other variable. */
function outputOf<Kind extends Step>(run: Runner<Kind, Json>): Runner<Kind> {
  return async (...given) => ({ output: await run(...given) });
}

const runners: { [Type in Step["type"]]: Runner<StepOf<Type>> } = {
  prompt: outputOf(runPrompt),
  // The answer is a person's own, whatever the question quoted.
  approval: async (frame, step, variables) => ({ output: await runApproval(frame, step, variables), labels: [] }),
  wait: outputOf(runWait),
  webhook: outputOf(runWebhook),
  code: outputOf(runCode),
  tool: outputOf(runTool),
  script: outputOf(runScript),
  loop: runLoop,
  "sub-run": runSubRun,
};

export function runnerOf(step: Step): Runner<Step> {
  return runners[step.type] as Runner<Step>;
}
