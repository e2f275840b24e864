import { type Json, ReinsError, type Step } from "@reins/core";
import { standsForSecret } from "../call/marks.ts";
import { type BodyOf, nameOf } from "../journal/record.ts";
import type { Scope } from "../journal/scope.ts";
import type { Variables } from "../language/variables.ts";
import { keptAt, runKept } from "../replay/fork.ts";
import { type Frame, within } from "../run/frame.ts";
import { tell } from "../task/tools.ts";
import { runApproval } from "./approval.ts";
import { runCode } from "./code.ts";
import { runLoop } from "./loop.ts";
import { runSubRun } from "./manifest.ts";
import { runPrompt } from "./prompt.ts";
import { notStarted, type Outcome } from "./schedule.ts";
import { runScript, runTool } from "./tool.ts";
import { type Produced, withTries } from "./tries.ts";
import { runWebhook } from "./webhook.ts";

type StepEnd = BodyOf<"step.completed" | "step.skipped" | "step.failed">;

/** One step, as one effect: once it has ended, it is never entered again. */
export async function runStep(outer: Frame, step: Step, variables: Variables): Promise<Outcome> {
  const frame = within(outer, outer.scope.child(nameOf(step.id), { stepId: step.id }));
  const { run, scope } = frame;
  const topLevel = outer.scope.key === "";
  const endedBefore = scope.slot.result !== undefined;
  const kept = keptAt(frame);

  const live = async (): Promise<StepEnd> => {
    frame.signal.throwIfAborted();
    if (frame.doomed()) throw notStarted;
    if (kept) {
      if (kept.end.type !== "step.skipped" && !scope.slot.intent)
        scope.begin({ type: "step.started", stepType: step.type }, "retry");
      return runKept(frame, step, kept, variables);
    }
    const wanted = isWanted(frame, step, variables);
    if (wanted === false) return { type: "step.skipped" };
    if (!scope.slot.intent) scope.begin({ type: "step.started", stepType: step.type }, "retry");
    return withTries(frame, step, async (attempt, abandoned) => {
      if (wanted !== true) throw wanted.error;
      const produced = await perform(attempt, step, variables, abandoned);
      if (!frame.inLoop) checkSize(frame, produced.output, `The output of "${step.id}"`);
      warnOfMarks(frame, step, produced.output);
      return produced;
    });
  };
  // A step that only waits, for a person or for its own steps, must not hold a place that those steps need.
  const waits = step.type === "loop" || step.type === "sub-run" || step.type === "approval";
  const end = await scope.derive<StepEnd>(waits ? live : () => run.slots(live));
  if (topLevel && !endedBefore) scope.note({ type: "checkpoint.saved" });

  if (end.type === "step.skipped") return { written: [] };
  const output = end.type === "step.failed" ? failureOutput(end.error) : end.output;
  const written = end.type === "step.completed" && end.variables ? Object.entries(end.variables) : [];
  if (step.outputVariable) written.push([step.outputVariable, output]);
  return { output, written };
}

/** An output is also what the run's caller reads, who must not take a mark for the real text either. */
function warnOfMarks(frame: Frame, { id, type }: Step, output: Json): void {
  const fetchesData = type === "tool" || type === "webhook" || type === "code";
  if (!fetchesData || !standsForSecret(frame.run, output)) return;
  const message = `The output of "${id}" has [redacted] in place of a secret. A model may read it, but no tool, webhook or code will be given it.`;
  tell(frame, "warning", message);
}

/** A condition that cannot be evaluated is the step's own failure, so `onError` applies to it. */
function isWanted({ run }: Frame, step: Step, variables: Variables): boolean | { error: unknown } {
  try {
    return run.planner.condition(step.when).test(variables.conditionScope);
  } catch (error) {
    return { error };
  }
}

async function perform(frame: Frame, step: Step, variables: Variables, abandoned?: Scope): Promise<Produced> {
  switch (step.type) {
    case "loop":
      return runLoop(frame, step, variables);
    case "sub-run":
      return { output: await runSubRun(frame, step, variables) };
    case "prompt":
      return { output: await runPrompt(frame, step, variables) };
    case "approval":
      return { output: await runApproval(frame, step, variables) };
    case "webhook":
      return { output: await runWebhook(frame, step, variables) };
    case "code":
      return { output: await runCode(frame, step, variables) };
    case "tool":
      return { output: await runTool(frame, step, variables, abandoned) };
    case "script":
      return { output: await runScript(frame, step, variables) };
  }
}

export function failureOutput({ code, message }: { code: string; message: string }): Json {
  return { error: { code, message } };
}

export function checkSize({ manifest }: Frame, output: Json, what: string): void {
  const limit = manifest.limits?.maxOutputBytes;
  const size = limit === undefined ? 0 : Buffer.byteLength(JSON.stringify(output));
  if (limit === undefined || size <= limit) return;
  throw new ReinsError("LIMIT_EXCEEDED", `${what} is ${size} bytes, and limits.maxOutputBytes is ${limit}.`);
}
